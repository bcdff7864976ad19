// Every row of the table multiplies, with its real layouts, swizzles and edges.
#include <cstring>

#include "kgen/kernels/blas/gemm_tensor.hpp"
#include "rows.hpp"
#include "support/compilers.hpp"
#include "support/parts.hpp"

namespace tile_test::gemm {

using blas_kernels::GemmTensorParameters;

/// Whole numbers that every format holds, as bytes. All else in the buffer is NaN, or large.
struct Matrix {
  Matrix(Type type, int rows, int columns, Dim along, int padding, std::uint32_t seed)
      : contiguous(along), ld(rounded_up(along == Dim::column ? columns : rows, 16) + padding) {
    numbers = random_vector<int>(ld * (along == Dim::column ? rows : columns), seed, -4.9, 4.9);
    bytes.assign(numbers.size() * type.bytes(), 0x7f);
    with_host_type(type, [&](auto zero) {
      for (int i = 0; i < rows; ++i) {
        for (int j = 0; j < columns; ++j) {
          const auto value = static_cast<decltype(zero)>(at(i, j));
          std::memcpy(&bytes[index(i, j) * sizeof value], &value, sizeof value);
        }
      }
    });
  }
  [[nodiscard]] std::size_t index(int i, int j) const { return contiguous == Dim::column ? i * ld + j : j * ld + i; }
  [[nodiscard]] int at(int i, int j) const { return numbers[index(i, j)]; }

  Dim contiguous;
  int ld;
  std::vector<int> numbers;
  std::vector<std::uint8_t> bytes;
};

/// C = 2 A B + beta C, on sizes that the tiles overhang on every side. Oclgrind has time for one tile.
void check_product(const MmaInstruction& row, Type type, const GemmTensorParameters& p, int beta = 0,
                   Style style = Style::readable, bool is_short = false) {
  const int bk = p.k_bytes / static_cast<int>(type.bytes());
  const int m = is_short ? 8 : p.teams * p.bm + (on_oclgrind() ? -8 : p.aligned ? 8 : 3);
  const int n = is_short ? 3 : p.bn + (on_oclgrind() ? -1 : 5);
  const int k = (on_oclgrind() ? 1 : p.stages) * bk + 7;
  const int padding = p.alignment == 16 ? 16 : 1;
  const Matrix a(type, m, k, p.transpose_a ? Dim::column : Dim::row, padding, 1);
  const Matrix b(type, k, n, p.transpose_b ? Dim::column : Dim::row, padding, 2);
  const int ldc = m + 8;
  std::vector<double> expected(n * ldc, -7);
  for (int i = 0; i < m; ++i) {
    for (int j = 0; j < n; ++j) {
      expected[j * ldc + i] *= beta;
      for (int d = 0; d < k; ++d) expected[j * ldc + i] += 2 * a.at(i, d) * b.at(d, j);
    }
  }
  const Built kernel(blas_kernels::gemm_on_row(row, type, p, {}), row, style);
  const auto run = [&](auto element, auto zero) {
    std::vector<decltype(element)> c(expected.size(), decltype(element)(-7));
    for (double& each : expected) each = static_cast<decltype(element)>(each);
    kernel.run(
        {m, n, k,   1, a.bytes, 0, a.ld, 0, b.bytes, 0, b.ld, 0, workspace(), 0, 0, 0, zero + 2, decltype(zero)(beta),
         c, 0, ldc, 0});
    CHECK(all_close(c, expected, 0));
  };
  if (type == f16) return run(Half{}, 0.0F);
  if (type == bf16) return run(BFloat16{}, 0.0F);
  type.is_integer() ? run(0, 0) : type == f64 ? run(0.0, 0.0) : run(0.0F, 0.0F);
}

/// The smallest tile in which every work-item repeats the row, in at least one direction.
GemmTensorParameters small_tile(const MmaInstruction& row, Type type, int stages = 2) {
  GemmTensorParameters p;
  p.instructions = row.isa.permission();
  p.bm = row.n() == 32 ? 64 : 32;
  p.bn = row.isa.has_tma || row.m() > 16 || row.isa.attribute != nullptr ? 64 : 32;
  p.k_bytes = std::clamp(2 * row.k() * static_cast<int>(type.bytes()), 32, 128);
  p.stages = stages;
  // Where lanes trade registers only once, Oclgrind makes a bit reversal of their places, and cannot run it.
  p.aligned = !on_oclgrind() || !row.isa.has_ldmatrix || type.bytes() == 2;
  return p;
}

void check_rows(Part part) {
  int turn = 0;
  for (const MmaInstruction& row : mma_instructions()) {
    ++turn;
    if (!part.takes_next()) continue;
    INFO(row.name);
    GemmTensorParameters p = small_tile(row, row.operand_type, 2 + turn % 2);
    if (!row.is_asynchronous && turn % 2 == 0) std::swap(p.transpose_a, p.transpose_b);
    if (!row.isa.has_tma && turn % 3 == 0) {
      p.alignment = 1;
      p.aligned = false;
    }
    check_product(runnable(row), row.operand_type, p, turn % 4 == 1 ? 3 : 0,
                  turn % 8 == 0 ? Style::expanded : Style::readable);
  }
}

constexpr const char* wgmma = "wgmma.k16.f32.f16.f16";

void check_swizzles(const MmaInstruction& row) {
  GemmTensorParameters p = small_tile(row, f16);
  p.transpose_a = false;
  p.transpose_b = true;
  p.k_bytes = 32;
  // With INSTRUCTIONS=2, a tile of A is padded to lines of 128 bytes.
  for (const auto& [side, is_padded] : {std::pair{48, false}, {96, false}, {80, true}}) {
    p.bm = side;
    p.aligned = !on_oclgrind() || side % 32 == 0;
    INFO(p.bm);
    p.instructions = is_padded ? Instructions::wgmma : Instructions::mma;
    check_product(row, f16, p);
  }
  p = small_tile(row, f16, on_oclgrind() ? 2 : 3);
  p.bn = 128;
  p.warps = 8;
  p.k_bytes = 128;
  check_product(row, f16, p);
}

TEST_CASE("NVIDIA's assembler takes each of its rows") {
  if (!have_nvrtc()) return;
  for (const MmaInstruction& row : mma_instructions()) {
    if (!row.isa.is_ptx) continue;
    INFO(row.name);
    const Program program = blas_kernels::gemm_on_row(row, row.operand_type, small_tile(row, row.operand_type), {});
    const std::string cuda = to_cuda(program);
    CHECK((cuda.find("cp.async.bulk.tensor") != std::string::npos) == row.isa.has_tma);
    CHECK_FALSE(detail::has_deferred_ptx(cuda));
    CHECK(detail::has_deferred_ptx(to_opencl(program)) == row.isa.has_tma);
    CHECK(nvrtc_complaints(cuda, std::max(row.isa.architecture, 80)) == "");
  }
}

TEST_SUITE("oclgrind") {
  KGEN_TEST_IN_PARTS("every row multiplies", check_rows)

  TEST_CASE("wgmma's descriptors serve each swizzle, along k and across it") { check_swizzles(runnable(wgmma)); }

  TEST_CASE("a swapped row gives the same product") {
    for (const char* name : {"mfma_f32_32x32x8f16", "mma.m16n8k16.f32.f16.f16.f32"}) {
      const MmaInstruction row = runnable(name).swapped();
      check_product(row, f16, small_tile(row, f16));
    }
  }

  TEST_CASE("multiply-adds take narrow operands") {
    for (const Type type : {f8_e4m3, i8}) {
      const MmaInstruction row = multiply_add_instruction(type);
      check_product(row, type, small_tile(row, type));
    }
  }
}

TEST_SUITE("device") {
  TEST_CASE("NVIDIA's own instructions multiply, on the device or on a model of them") {
    if (!have_program("c++")) return;
    for (const MmaInstruction& row : mma_instructions()) {
      if (!row.isa.is_ptx) continue;
      INFO(row.name);
      GemmTensorParameters p = small_tile(row, row.operand_type, 3);
      if (!row.is_asynchronous && row.operand_type != i8) std::swap(p.transpose_a, p.transpose_b);
      if (row.operand_type == f8_e4m3) p.bn = 128;  // two blocks of rows
      check_product(row, row.operand_type, p);
    }
    check_swizzles(mma_instruction(wgmma));
  }

  TEST_CASE("TMA copies only the lines that a short matrix has, on the device or on a model of it") {
    if (!have_program("c++")) return;
    const MmaInstruction& row = mma_instruction(90, f16);
    GemmTensorParameters p = small_tile(row, f16, 3);
    p.transpose_a = true;
    p.transpose_b = p.reads_c = false;
    check_product(row, f16, p, 0, Style::readable, true);
  }

  TEST_CASE("two teams take turns at the jobs, on the device or on a model of it") {
    if (!have_program("c++")) return;
    for (const Type type : {f16, f64}) {
      const MmaInstruction& row = mma_instruction(90, type);
      GemmTensorParameters p = small_tile(row, type, 3);
      p.teams = 2;
      check_product(row, type, p, 1);
    }
  }

  TEST_CASE("results pass through stmatrix where there is room, on the device or on a model of it") {
    if (!have_program("c++")) return;
    const MmaInstruction& row = mma_instruction(90, bf16);
    GemmTensorParameters p = small_tile(row, bf16);
    const auto has_stmatrix = [&] {
      return to_opencl(blas_kernels::gemm_on_row(row, bf16, p, {})).find("stmatrix.sync") != std::string::npos;
    };
    p.bm = 160;  // two strips with lines of 128 bytes, and one with lines of 64
    p.bn = 128;
    p.teams = 2;
    CHECK(has_stmatrix());
    check_product(row, bf16, p, 3);
    p.bm = p.k_bytes = 128;
    p.stages = 6;
    CHECK(has_stmatrix());
    p.stages = 7;
    CHECK_FALSE(has_stmatrix());
  }

  TEST_CASE("stmatrix leaves room for a local tile that the job declares after its store") {
    const auto source_with = [](int late_bytes) {
      Program program;
      const TiledMma mma(mma_instruction(90, f16), 2);
      Builder& k = program.kernel("f", WorkGroup{Pipeline::work_items(mma)});
      const Value n = k.scalar("n", i32);
      const Tensor a(k, k.input("a", f16), {n, n}, {n, 1}, Align{16});
      const Tensor c(k, k.output("c", f16), {n, n}, {n, 1}, Align{16});
      Pipeline pipe(k, mma, 6, k.output("workspace", u8));
      pipe.run(n / 128, [&](Value job) {
        const Tile sum(k, "sum", f32, mma.c(128, 128), 0);
        pipe.for_("p", 0, n, 64, [&](Value at) {
          const LocalTile left = pipe.load("left", a.tile({job * 128, at}, {128, 64}));
          mma(k, sum, left, pipe.load("right", a.tile({0, at}, {128, 64})).transposed());
        });
        copy(k, c.tile({job * 128, 0}, {128, 128}), sum);
        k.local_tile("late", u8, late_bytes)[k.local_id(0)] = 1;
      });
      return generate(program, Target::for_vendor("NVIDIA"));
    };
    for (const int late_bytes : {24 << 10, 32 << 10}) {
      const Source source = source_with(late_bytes);
      CHECK(source.entries[0].local_bytes <= 227 << 10);  // the most that Hopper gives a group
      CHECK((source.text.find("stmatrix.sync") != std::string::npos) == (late_bytes == 24 << 10));
    }
  }

  TEST_CASE("sums of bytes are exact where a float is not") {
    const int k = 1041;
    const std::vector<std::int8_t> all(1056, 127);
    for (const char* name : {"mma.m16n8k32.s32.s8.s8.s32", "fma.int"}) {
      const MmaInstruction row = runnable(name);
      GemmTensorParameters p = small_tile(row, i8);
      p.aligned = false;
      std::vector<int> c(1);
      Built(blas_kernels::gemm_on_row(row, i8, p, {}), row).run({1, 1,           k, 1, all, 0, 1056, 0, all, 0, 1056,
                                                                 0, workspace(), 0, 0, 0,   1, 0,    c, 0,   1, 0});
      CHECK(c[0] == 16790289);
    }
  }
}

}  // namespace tile_test::gemm
