// The routines of ml.hpp, as a user calls them, through OpenCL or CUDA.
#include <doctest/doctest.h>

#include <cfloat>

#include "blas/backend.hpp"
#include "kgen/ml.hpp"
#include "kgen/tile/instructions/table.hpp"
#include "tile/attention_case.hpp"

namespace ml_calls {

using blas_test::blas;
using blas_test::Buffer;
using blas_test::download;
using blas_test::upload;
using doctest::Contains;
using kgen::ArgumentError;
using kgen::Half;
using kgen::Layout;
using kgen::Op;
using kgen::Value;
using namespace tile_test::attention;
using Tensor = kgen::detail::ml::Heads<Buffer>;

template <class T, class Call>
void check_attention(const Case& c, int size, const Call& call) {
  const int key_heads = c.heads / c.group;
  const Heads<T> q('q', c, c.heads, c.queries, size);
  const Heads<T> k('k', c, key_heads, c.keys, size);
  const Heads<T> v('v', c, key_heads, c.keys, size);
  const auto tensor = [](const Heads<T>& host) {
    return Tensor{upload(host.data), 0, host.batch_stride, host.size, host.heads * host.size};
  };
  const Tensor o = tensor(Heads<T>('o', c, c.heads, c.queries, size));
  call(kgen::AttentionShape{c.batch, c.heads, key_heads, c.queries, c.keys, size}, tensor(q), tensor(k), tensor(v), o,
       kgen::AttentionOptions{c.right == 0, c.left, c.right, c.scale});
  CHECK(all_close(download<T>(o.buffer), reference(c, q, k, v), 2 * epsilon<T>()));
}

template <class T>
void check_attention(const Case& c, int size, const blas_test::Blas& on = blas()) {
  check_attention<T>(
      c, size, [&](const kgen::AttentionShape& shape, const auto&... rest) { kgen::attention<T>(on, shape, rest...); });
}

template <class T>
double product_at(const std::vector<T>& a, const std::vector<T>& b, int k, int row, int column) {
  double sum = 0;
  for (int p = 0; p < k; ++p) sum += widen(a[row * k + p]) * widen(b[column * k + p]);
  return sum;
}

TEST_SUITE("device") {
  TEST_CASE("attention serves prompts, and splits the keys to decode a token") {
    for (const int size : wide_grid() ? std::vector{13, 64, 80, 96, 128, 256} : std::vector{16}) {
      INFO(size);
      check_attention<Half>(windowed(150), size);
      check_attention<Half>({2, 2, 1, 150, 0}, size);
      const blas_test::Blas gpu = blas_test::blas_for(kgen::DeviceType::gpu);
      check_attention<kgen::BFloat16>({1, 8, 4, 1, 1500, 1200, 0}, size, gpu);
      CHECK(gpu.last_choice().settings.at("SPLIT") == 1);
    }
  }

  TEST_CASE("a rule has its own arguments, and what it hides cannot leak") {
    const auto attend = kgen::attention_with<Half>(blas(), [](kgen::Builder& k, const kgen::Score& s) {
      const kgen::Pointer slopes = k.input("slopes", kgen::f32);
      const kgen::Pointer mask = k.input("mask", kgen::f32);
      const Value keys = k.scalar("keys", kgen::i32);
      return s.value + slopes[s.head] * convert(s.key - s.query, kgen::f32) + mask[s.batch * keys + s.key];
    });
    Case c{2, 2, 1, 20, 45};
    std::vector<float> mask(90);
    for (int key = 0; key < 90; key += 5) mask[key] = -HUGE_VALF;
    c.score = [](double score, int head, int query, int key) { return score + (head + 1) * (key - query) / 8.0; };
    c.is_visible = [](int, int, int key) { return key % 5 != 0; };
    c.element = [](char tensor, int row, int, double random) {
      return tensor != 'q' && row % 5 == 0 ? not_a_number : random;
    };
    const Buffer slopes = upload(std::vector{0.125F, 0.25F});
    const auto with = [&](const Buffer& table) {
      return [&](const kgen::AttentionShape& shape, const Tensor& q, const Tensor& k, const Tensor& v, const Tensor& o,
                 const kgen::AttentionOptions& options) {
        attend(shape, q, k, v, o, options, {slopes, table, 45});
      };
    };
    check_attention<Half>(c, 16, with(upload(mask)));
    // A mask of the lowest finite float hides nothing, so a row that is all such takes the mean.
    c.score = [](double, int, int, int) { return 0; };
    c.is_visible = {};
    c.element = {};
    check_attention<Half>(c, 16, with(upload(std::vector<float>(90, -FLT_MAX))));
    const Tensor in{upload(std::vector<Half>(45)), 0, 0, 0, 1};
    const Tensor out{upload(std::vector<Half>(45)), 0, 0, 0, 1};
    CHECK_THROWS_WITH_AS(attend({1, 1, 1, 1, 45, 1}, in, in, in, out, {}, {slopes, slopes, 45}),
                         Contains("'mask' holds 2 elements"), ArgumentError);
    CHECK_THROWS_WITH_AS(attend({1, 1, 1, 1, 45, 1}, in, in, in, out, {}, {slopes}),
                         "attention: the rule declares 3 arguments, but the call gives 1", ArgumentError);
    CHECK_THROWS_WITH_AS(kgen::attention_with<Half>(blas(),
                                                    [](kgen::Builder& k, const kgen::Score& s) {
                                                      k.output("seen", kgen::f32)[0] = s.value;
                                                      return s.value;
                                                    }),
                         Contains("cannot have effects"), kgen::DslError);
  }

  TEST_CASE("attention names each wrong argument") {
    const Buffer in = upload(std::vector<Half>(4096));
    const Buffer out = upload(std::vector<Half>(4096));
    const auto call = [&](const kgen::AttentionShape& shape, const Tensor& o,
                          const kgen::AttentionOptions& options = {}) {
      const Tensor each{in, 0, 0, 64, 16};
      kgen::attention<Half>(blas(), shape, each, each, each, o, options);
    };
    const Tensor o{out, 0, 0, 64, 16};
    CHECK_THROWS_WITH_AS(call({1, 3, 2, 4, 4, 16}, o), "attention: key_heads is 2, which does not divide heads, 3",
                         ArgumentError);
    CHECK_THROWS_WITH_AS(call({1, 1, 1, 4, 4, 257}, o), "attention: head_size is 257, but the limit is 256",
                         ArgumentError);
    CHECK_THROWS_WITH_AS(call({1, 1, 1, -4, 4, 16}, o), Contains("queries is -4"), ArgumentError);
    CHECK_THROWS_WITH_AS(call({1, 1, 1, 4, 1 << 24, 16}, o), Contains("k is too small"), ArgumentError);
    CHECK_THROWS_WITH_AS(call({1, 2, 1, 5, 4, 16}, o), "attention: o has a stride of 64, so its rows overlap",
                         ArgumentError);
    CHECK_THROWS_WITH_AS(call({1, 1, 1, 4, 4, 16}, {in, 48, 0, 0, 16}), Contains("o shares elements with q"),
                         ArgumentError);
    CHECK_THROWS_WITH_AS(call({1, 1, 1, 4, 4, 16}, {out, 0, 0, 0, -16}), Contains("o has a stride that is -16"),
                         ArgumentError);
    CHECK_THROWS_WITH_AS(call({1, 1, 1, 4, 4, 16}, o, {false, -1}), Contains("keys_before is -1"), ArgumentError);
    CHECK_NOTHROW(call({0, 0, 0, 4, 4, 16}, o));
    CHECK_NOTHROW(call({2, 2, 2, 0, 4, 16}, {out, 0, 0, 0, 16}));
  }

  TEST_CASE("products of bytes, in either layout") {
    constexpr int m = 70;
    constexpr int n = 37;
    constexpr int k = 208;
    const auto a = random_vector<std::int8_t>(m * k, 1, -128.9, 127.9);
    const auto b = random_vector<std::int8_t>(n * k, 2, -128.9, 127.9);
    const auto x = random_vector<kgen::Float8E4M3>(m * k, 3);
    const auto y = random_vector<kgen::Float8E4M3>(n * k, 4);
    std::vector<double> by_rows(m * n);
    std::vector<double> by_columns(m * n);
    for (int i = 0; i < m * n; ++i) {
      by_rows[i] = product_at(a, b, k, i / n, i % n);
      by_columns[i] = product_at(x, y, k, i % m, i / m) / 4;
    }
    const Buffer c = upload(std::vector<int>(m * n));
    gemm_int8(blas(), Layout::row_major, Op::none, Op::transpose, m, n, k, {upload(a), 0, k}, {upload(b), 0, k},
              {c, 0, n});
    CHECK(all_close(download<int>(c), by_rows, 0));
    const Buffer z = upload(std::vector<Half>(m * n));
    kgen::gemm_fp8<kgen::Float8E4M3, Half>(blas(), Layout::col_major, Op::transpose, Op::none, m, n, k, 0.25F,
                                           {upload(x), 0, k}, {upload(y), 0, k}, {z, 0, m});
    CHECK(all_close(download<Half>(z), by_columns, 4e-3));
    CHECK_THROWS_WITH_AS(
        gemm_int8(blas(), Layout::row_major, Op::none, Op::none, 1, 1, 131072, {c, 0, 1}, {c, 0, 1}, {c, 0, 1}),
        "gemm_int8: k is 131072, but the limit is 131071", ArgumentError);
  }

  TEST_CASE("a product reads blocks of weights where they lie") {
    // After a header of 6 bytes, row r has a scale of 2, and the weights r + i - 20.
    constexpr int n = 5;
    std::vector<std::int8_t> file(6);
    for (int block = 0; block < 3 * n; ++block) {
      file.insert(file.end(), {0x00, 0x40});
      for (int i = 0; i < 32; ++i) file.push_back(static_cast<std::int8_t>(block / 3 + i - 20));
    }
    const Buffer w = upload(file);
    const Buffer x = upload(std::vector<Half>(2 * 96, Half(0.5)));
    const Buffer y = upload(std::vector<float>(2 * n));
    const auto call = [&](int k, int offset) {
      kgen::gemm_quantised<Half, float>(blas(), kgen::q8_0(), 2, n, k, {x, 0, 96}, {w, offset, 3 * 34}, {y, 0, n});
    };
    call(96, 6);
    CHECK(download<float>(y) == std::vector<float>{-432, -336, -240, -144, -48, -432, -336, -240, -144, -48});
    CHECK_THROWS_WITH_AS(call(90, 6), "gemm_quantised: k is 90, which is not whole blocks of 32 weights",
                         ArgumentError);
    CHECK_THROWS_WITH_AS(call(96, 5), Contains("must be even"), ArgumentError);
  }

  TEST_CASE("an instruction that fails its trial is not used") {
    if (!blas_test::needs_opencl()) return;
    const auto posing = blas_test::disguised_as(kgen::DeviceType::gpu);
    posing->described.name = "gfx1100, supposedly";
    posing->described.compute_capability = 0;
    const blas_test::Blas on = blas_test::blas_on(posing);
    check_attention<Half>(windowed(150), 16, on);
    CHECK(posing->trials == 1);
    CHECK(on.last_choice().settings.at("ARCHITECTURE") == 0);
  }
}

}  // namespace ml_calls
