// Attention, and the products of 8-bit and of quantised operands.
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "blas_contender.hpp"
#include "kgen/ml.hpp"
#include "peers/cublaslt.hpp"
#include "peers/cudnn.hpp"

namespace bench::ml_suite {
namespace {

using kgen::Half;

/// The shape is queries x keys x head size x heads. One query shares each key head with three others.
void compare_attention(const Session& session, const kgen::Blas& blas, Cudnn& cudnn, const Shape& shape, bool causal) {
  const std::size_t queries = shape.m;
  const std::size_t keys = shape.n;
  const std::size_t size = shape.k;
  const std::size_t heads = shape.batch;
  const std::size_t group = queries == 1 && heads % 4 == 0 ? 4 : 1;
  const Random<Half> host_q(session.fitting(2, {heads, queries, size}), 1);
  const Random<Half> host_k(session.fitting(2, {heads / group, keys, size}), 2);
  const Random<Half> host_v(host_k.size(), 3);
  const auto expected = [&](std::size_t x, std::size_t row) {
    const std::size_t first = row / queries / group * keys;
    double value = 0;
    double sum = 0;
    for (std::size_t key = 0; key < keys && (!causal || key + queries <= row % queries + keys); ++key) {
      double score = 0;
      for (std::size_t i = 0; i < size; ++i) score += double{host_q[row * size + i]} * host_k[(first + key) * size + i];
      const double weight = std::exp(score / std::sqrt(static_cast<double>(size)));
      value += weight * host_v[(first + key) * size + x];
      sum += weight;
    }
    return Wide(sum == 0 ? 0 : value / sum);
  };
  const Samples right(size, heads * queries, expected, keys * size);
  const DeviceArray<Half> q(session, host_q);
  const DeviceArray<Half> k(session, host_k);
  const DeviceArray<Half> v(session, host_v);
  const DeviceArray<Half> o(session, host_q.size());
  const auto run = [&] {
    kgen::attention<Half>(blas, {1, heads, heads / group, queries, keys, size},
                          {q.buffer(), 0, 0, queries * size, size}, {k.buffer(), 0, 0, keys * size, size},
                          {v.buffer(), 0, 0, keys * size, size}, {o.buffer(), 0, 0, queries * size, size}, {causal});
  };
  // Decoding is bound by reading the keys and values. A causal mask is counted as half of the operations.
  const std::size_t bytes = 2 * sizeof(Half) * host_k.size();
  const double flops = (causal ? 2.0 : 4.0) * static_cast<double>(host_q.size()) * static_cast<double>(keys);
  Comparison comparison{"attention",
                        'h',
                        shape.text() + (causal ? " causal" : ""),
                        queries == 1 ? Unit::bytes : Unit::flops,
                        queries == 1 ? static_cast<double>(bytes) : flops,
                        2 * tolerance<Half>()};
  comparison.group =
      std::string("attention h, ") + (queries == 1 ? "decoding, " : "") + "head size " + std::to_string(size);
  add_kgen(comparison, session, blas, run, [&] { return right.error(o); });
  cudnn.add_attention(comparison, {heads, heads / group, queries, keys, size, host_q, host_k, host_v}, causal, right);
  if (queries == 1) session.add_buffer_copy(comparison, bytes);
  session.compare(comparison);
}

void run_attention(const Session& session) {
  if (session.precisions("h").find('h') == std::string::npos) return;
  Cudnn cudnn(session);
  const kgen::Blas blas = blas_for(session);
  const std::vector<Shape> for_gpus{{4096, 4096, 128, 64}, {4096, 4096, 64, 64}, {1, 32768, 128, 32}};
  for (const Shape& shape : session.shapes(session.on_gpu() ? for_gpus : std::vector<Shape>{{256, 256, 64, 4}})) {
    compare_attention(session, blas, cudnn, shape, false);
    if (shape.m > 1) compare_attention(session, blas, cudnn, shape, true);
  }
}

/// Column-major TN, as a linear layer is.
template <class T, class Result>
void compare_bytes(const Session& session, const kgen::Blas& blas, const Shape& shape) {
  const std::size_t count = session.fitting(sizeof(Result), {shape.m, shape.n});
  const Random<T> host_a(session.fitting(1, {shape.m, shape.k}), 1);
  const Random<T> host_b(session.fitting(1, {shape.n, shape.k}), 2);
  const auto expected = [&](std::size_t i, std::size_t j) {
    Wide sum = 0;
    for (std::size_t p = 0; p < shape.k; ++p) sum += widen(host_a[i * shape.k + p]) * widen(host_b[j * shape.k + p]);
    return sum;
  };
  const Samples right(shape.m, shape.n, expected, shape.k);
  const DeviceArray<T> a(session, host_a);
  const DeviceArray<T> b(session, host_b);
  const DeviceArray<Result> c(session, count);
  const auto run = [&] {
    const kgen::BlasMatrix left{a.buffer(), 0, shape.k};
    const kgen::BlasMatrix top{b.buffer(), 0, shape.k};
    const kgen::BlasMatrix product{c.buffer(), 0, shape.m};
    constexpr kgen::Layout layout = kgen::Layout::col_major;
    if constexpr (std::is_integral_v<T>) {
      gemm_int8(blas, layout, op_from('T'), op_from('N'), shape.m, shape.n, shape.k, left, top, product);
    } else {
      kgen::gemm_fp8<T, Result>(blas, layout, op_from('T'), op_from('N'), shape.m, shape.n, shape.k, 1, left, top,
                                product);
    }
  };
  const std::string type = std::is_integral_v<T> ? "int8" : "e4m3";
  Comparison comparison{"gemm-8bit",
                        'h',
                        shape.text() + " TN " + type,
                        Unit::flops,
                        2 * static_cast<double>(count) * static_cast<double>(shape.k),
                        std::is_integral_v<T> ? 0 : tolerance<Result>(shape.k)};
  comparison.group = "gemm " + type;
  add_kgen(comparison, session, blas, run, [&] { return right.error(c); });
  add_cublaslt_gemm<T, Result>(comparison, session, shape, host_a, host_b, right);
  session.compare(comparison);
}

void run_bytes(const Session& session) {
  if (session.precisions("h").find('h') == std::string::npos) return;
  const kgen::Blas blas = blas_for(session);
  const std::vector<Shape> for_gpus{{4096, 4096, 4096}, {8192, 8192, 8192}};
  for (const Shape& shape : session.shapes(session.on_gpu() ? for_gpus : std::vector<Shape>{{256, 256, 256}})) {
    compare_bytes<std::int8_t, std::int32_t>(session, blas, {shape.m, shape.n, shape.k});
    compare_bytes<kgen::Float8E4M3, Half>(session, blas, {shape.m, shape.n, shape.k});
  }
}

/// The shape is rows of weights x tokens x k. k is rounded up to whole blocks.
void compare_quantised(const Session& session, const kgen::Blas& blas, const Shape& given) {
  const Shape shape{given.m, given.n, (given.k + 31) / 32 * 32};
  const GemmCase<Half> half(session, shape, "TN");
  const Half scale(0.125);
  // Any 16 bytes after a scale are a block of 32 weights, so nothing need be quantised.
  const Random<std::int8_t> bytes(shape.m * shape.k / 32 * 18, 3);
  std::vector<std::uint8_t> blocks(bytes.data(), bytes.data() + bytes.size());
  for (std::size_t block = 0; block < blocks.size(); block += 18) std::memcpy(&blocks[block], &scale, sizeof scale);
  const auto level = [&](std::size_t i) { return blocks[i / 32 * 18 + 2 + i % 16] >> (i % 32 / 16 * 4) & 15; };
  const auto expected = [&](std::size_t i, std::size_t j) {
    double sum = 0;
    for (std::size_t p = 0; p < shape.k; ++p)
      sum += double{scale} * (level(i * shape.k + p) - 8) * half.host_b[j * shape.k + p];
    return Wide(sum);
  };
  const Samples right(shape.m, shape.n, expected, shape.k);
  const DeviceArray<std::uint8_t> w(session, blocks);
  const DeviceArray<Half> y(session, shape.m * shape.n);
  const auto run = [&] {
    kgen::gemm_quantised<Half>(blas, kgen::q4_0(), shape.n, shape.m, shape.k, {half.b.buffer(), 0, shape.k},
                               {w.buffer(), 0, shape.k / 32 * 18}, {y.buffer(), 0, shape.m});
  };
  Comparison comparison = half.comparison("gemm-q4", 'h');
  comparison.group = "gemm-q4 h, " + std::to_string(shape.n) + (shape.n == 1 ? " token" : " tokens");
  add_kgen(comparison, session, blas, run, [&] { return right.error(y); });
  // The half product of the same shape stands beside it, as kgen and as its peers compute it.
  const DeviceArray<Half> c(session, half.c_count());
  comparison.contenders.push_back(session.on_queue(
      "half", [&] { run_gemm(blas, half, c); }, [&] { return half.samples.error(c); }));
  half.add_peers(comparison, session);
  session.compare(comparison);
}

void run_quantised(const Session& session) {
  if (session.precisions("h").find('h') == std::string::npos) return;
  const kgen::Blas blas = blas_for(session);
  const std::vector<Shape> for_gpus{{28672, 1, 8192}, {28672, 8, 8192}, {28672, 2048, 8192}};
  for (const Shape& shape : session.shapes(session.on_gpu() ? for_gpus : std::vector<Shape>{{1024, 8, 1024}}))
    compare_quantised(session, blas, shape);
}

const Suite attention_suite("attention", "Attention in half; a shape is queries x keys x head size x heads",
                            run_attention);
const Suite bytes_suite("gemm-8bit", "int8 and fp8 GEMM", run_bytes);
const Suite quantised_suite("gemm-q4", "A product with Q4_0 weights, beside half GEMMs of the same shape",
                            run_quantised);

}  // namespace
}  // namespace bench::ml_suite
