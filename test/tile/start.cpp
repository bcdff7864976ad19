// How a pipeline with TMA starts, and what it tells the cache.
#include "rows.hpp"

namespace tile_test::start {

struct Sketch {
  explicit Sketch(int warpgroups = 1) : mma(mma_instruction(90, f16), warpgroups) {}

  /// Copies the first tile of a matrix that has `rows`.
  void run(const Value& jobs, const Value& rows, const Operand& is_read_once = false) {
    const Tensor in = Tensor(k, k.input("in", f16), {rows, 64}, {64, 1}, Align{16}).read_once(is_read_once);
    const Tensor out(k, k.output("out", f16), {64, 64}, {64, 1}, Align{16});
    Pipeline pipe(k, mma, 2, k.output("workspace", u8));
    pipe.run(jobs, [&](Value) { copy(k, out.tile({0, 0}, {64, 64}), pipe.load("tile", in.tile({0, 0}, {64, 64}))); });
  }

  void check_order(const std::vector<std::string>& pieces) const {
    const std::string text = to_opencl(program);
    std::size_t at = 0;
    for (const std::string& piece : pieces) CHECK_MESSAGE((at = text.find(piece, at)) != std::string::npos, piece);
  }

  TiledMma mma;
  Program program;
  Builder& k = program.kernel("sketch", WorkGroup{Pipeline::work_items(mma)});
  Value n = k.scalar("n", i32);
};

TEST_CASE_FIXTURE(Sketch, "only arithmetic that the maps do not need waits for them") {
  const Pointer own = k.output("counts", i32) + k.global_id(0);
  const Value in_text = k.let("in_text", n * 5);
  k.if_(n > 0, [&] { k.raw("(void)in_text;", {}); });
  const Value jobs = k.let("count", n / 192);
  const Value old = k.let("old", own[0]);
  const Value time = k.let("moment", k.intrinsic(i32, "my_clock", {}));
  own[0] = 7;
  run(jobs, k.let("rows", n / 3));
  own[0] = old + time + in_text;
  check_order({"in_text =", "(void)in_text", "old =", "moment =", "= 7;", "rows =", "cp_fenceproxy", "count ="});
}

TEST_CASE("the consumers wait for what any work-item did before the pipeline") {
  Sketch sketch(2);
  sketch.run(sketch.n, sketch.n);
  const std::string all = std::to_string(Pipeline::work_items(sketch.mma));
  sketch.check_order({"bar.sync %0", all, "else {", "bar.arrive %0", all});
}

TEST_CASE_FIXTURE(Sketch, "a tensor is streamed if it is read once, and is larger than the cache") {
  if (!have_program("c++")) return;
  const Value is_read_once = k.scalar("is_read_once", i32) != 0;
  run(k.literal(i32, 1), n, is_read_once);
  const OnHopperModel model(generate(program, {Language::cuda}));
  const std::vector<Half> in(64 * 64, Half(3.0F));
  const auto is_streamed = [&](int mib, int once) {
    std::vector<Half> out(in.size());
    const auto before = HopperModel::streaming_policies;
    model.run({mib * 8192, once, in, out, workspace()}, Grid(Pipeline::work_items(mma)));
    CHECK(all_close(out, std::vector<double>(in.size(), 3), 0));
    return HopperModel::streaming_policies > before;
  };
  CHECK(is_streamed(51, 1));
  CHECK_FALSE(is_streamed(49, 1));
  CHECK_FALSE(is_streamed(51, 0));
}

}  // namespace tile_test::start
