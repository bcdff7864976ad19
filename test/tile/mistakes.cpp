// Each misuse of tiles is refused at the author's line.
#include "rows.hpp"

namespace tile_test::mistakes {

struct Sketch {
  explicit Sketch(const char* row = "mma.m16n8k16.f32.f16.f16.f32") : mma(mma_instruction(row), 1) {}

  /// The error must name this file.
  static void refuses(const char* words, detail::Body mistake) {
    try {
      mistake();
      FAIL_CHECK("nothing was refused, where the error should say: " << std::string(words));
    } catch (const DslError& error) {
      CHECK_MESSAGE(std::string(error.what()).find(words) != std::string::npos, std::string(error.what()));
      CHECK_MESSAGE(std::string(error.where().file) == __FILE__, std::string(error.what()));
    }
  }
  void refuses_job(const char* words, detail::Callback<void(Pipeline&)> job) {
    Pipeline pipe(k, mma, 2, workspace);
    refuses(words, [&] { pipe.run(n, [&](Value) { job(pipe); }); });
  }

  TiledMma mma;
  Program program;
  Builder& k = program.kernel("sketch", WorkGroup{Pipeline::work_items(mma)});
  Value n = k.scalar("n", i32);
  Pointer workspace = k.output("workspace", u8);
  Tensor matrix{k, k.input("matrix", f16), {n, n}, {n, 1}, Align{16}};
};

TEST_CASE_FIXTURE(Sketch, "tiles must agree in layout, shape and type") {
  const Tile c(k, "c", f32, mma.c(16, 16), 0);
  const Tile b(k, "b", f16, mma.b(16, 16));
  const LocalTile local(k, "local", f16, {16, 16}, mma);
  refuses(
      "'c' does not hold this element in this work-item: its layout is 4:2r 8:c / 2:r 2:8c 2:8r, and that of the tile "
      "being visited is 4:2c 8:r / 2:c 2:8r 2:8c",
      [&] { for_each(k, c, [&](At e) { c[e] = c.transposed()[e]; }); });
  const Tile tall(k, "tall", f32, mma.c(32, 16), 0);
  for (const int rows : {4, 32, -16})
    refuses("'tall' does not hold", [&] { for_each(k, c, [&](At e) { tall[e.shifted(rows, 0)] = 1; }); });
  refuses("'b' is packed", [&] { for_each(k, b, [&](At e) { b[e] = 0; }); });
  refuses("n is a multiple of 8, not 12", [&] { static_cast<void>(mma.c(16, 12)); });
  refuses("A of this product needs the layout", [&] { mma(k, c, b, b); });
  refuses("holds half, not float", [&] { mma(k, c, c, b); });
  refuses("have no product", [&] { mma(k, c, local.tile({0, 0}, {8, 16}), b); });
  refuses("a tile of 8 x 8 cannot be copied to one of 16 x 16", [&] { copy(k, c, matrix.tile({0, 0}, {8, 8})); });
  refuses("per_row() or per_column()", [&] { reduce(k, c, c, Combine::add); });
  refuses("one row of 64 work-items",
          [&] { const Tile wide(k, "wide", f32, TiledMma(mma.instruction(), 2).c(32, 8)); });
  refuses("must lie inside", [&] { static_cast<void>(local.tile({0, 4}, {8, 8})); });
  refuses("breaks the Tensor's alignment", [&] { static_cast<void>(matrix.tile({0, 4}, {8, 8})); });
  refuses("cannot be copied to itself", [&] { copy(k, local, local.transposed()); });
  refuses("outside this axis", [&] { Tensor(k, matrix.data(), {2, n, n}, {n * n, n, 1})[2]; });
  refuses("a matrix already", [&] { matrix[0]; });
}

TEST_CASE_FIXTURE(Sketch, "a pipeline's loads must not depend on its work") {
  refuses_job("can depend only on the job", [&](Pipeline& pipe) {
    pipe.load("a", matrix.tile({k.var("row", 0), 0}, {16, 16}));
  });
  refuses_job("can depend only on the job", [&](Pipeline& pipe) { pipe.for_("p", 0, k.local_id(0), 1, [](Value) {}); });
  refuses_job("belongs directly in", [&](Pipeline& pipe) {
    k.if_(n > 0, [&] { pipe.load("a", matrix.tile({0, 0}, {16, 16})); });
  });
  refuses_job("a jump cannot leave", [&](Pipeline&) { k.if_(n > 0, [&] { k.return_(); }); });
  refuses_job("do not nest",
              [&](Pipeline& pipe) { pipe.for_("p", 0, n, 1, [&](Value) { pipe.for_("q", 0, n, 1, [](Value) {}); }); });
}

TEST_CASE_FIXTURE(Sketch, "a pipeline's tensors are the same for every job, and are not written") {
  const auto load_from = [&](const Pointer& data) {
    return [&, data](Pipeline& pipe) { pipe.load("a", Tensor(k, data, {n, n}, {n, 1}).tile({0, 0}, {16, 16})); };
  };
  refuses_job("known before run()", load_from(matrix.data() + k.var("moving", 0)));
  refuses_job("known before run()", [&](Pipeline& pipe) { load_from(matrix.data() + k.let("own", n * 2))(pipe); });
  refuses_job("known before run()", [&](Pipeline& pipe) {
    pipe.load("a", matrix.read_once(k.local_id(0) == 0).tile({0, 0}, {16, 16}));
  });
  refuses_job("the job writes to 'workspace'", [&](Pipeline& pipe) {
    load_from(workspace)(pipe);
    workspace[0] = 1;
  });
}

TEST_CASE("an operand cannot be the accumulator") {
  Sketch sketch("fma.float");
  const Tile c(sketch.k, "c", f32, sketch.mma.c(1, 4), 1);
  const Tile b(sketch.k, "b", f32, sketch.mma.b(4, 4), 1);
  Sketch::refuses("cannot be its C", [&] { sketch.mma(sketch.k, c, c, b); });
}

TEST_CASE("the producer's warps take no part in tiles or in barriers") {
  Sketch sketch("wgmma.k16.f32.f16.f16");
  Sketch::refuses("inside a pipeline's run()", [&] { const Tile c(sketch.k, "c", f32, sketch.mma.c(64, 8)); });
  const Helper meet = sketch.program.function("meet", [](Builder& f) { f.barrier(); });
  sketch.refuses_job("never reach the barrier in 'meet'", [&](Pipeline& pipe) {
    pipe.load("a", sketch.matrix.tile({0, 0}, {64, 64}));
    sketch.k.call(meet, {});
  });
}

TEST_CASE("a kernel has one producer") {
  Sketch sketch("wgmma.k16.f32.f16.f16");
  const auto job = [&](Pipeline& pipe) { pipe.load("a", sketch.matrix.tile({0, 0}, {64, 64})); };
  Pipeline first(sketch.k, sketch.mma, 2, sketch.workspace);
  first.run(sketch.n, [&](Value) { job(first); });
  sketch.refuses_job("has one pipeline", job);
}

TEST_CASE("teams that take turns at jobs share no barrier and no local memory") {
  const auto refuses_job = [](const char* words, detail::Callback<void(Builder&, const TiledMma&)> more) {
    const TiledMma mma(mma_instruction(90, f16), 1);
    Program program;
    Builder& k = program.kernel("teams", WorkGroup{Pipeline::work_items(mma, PingPong::jobs)});
    const Tensor matrix(k, k.input("matrix", f16), {64, 64}, {64, 1}, Align{16});
    Pipeline pipe(k, mma, 2, k.output("workspace", u8), PingPong::jobs);
    Sketch::refuses(words, [&] {
      pipe.run(4, [&](Value job) {
        pipe.for_("p", 0, job, 1, [&](Value) { pipe.load("a", matrix.tile({0, 0}, {64, 64})); });
        more(k, mma);
      });
    });
  };
  refuses_job("cannot meet at a barrier", [](Builder& k, const TiledMma&) { k.barrier(); });
  refuses_job("no other local memory", [](Builder& k, const TiledMma& mma) {
    const LocalTile own(k, "own", f16, {64, 64}, mma);
  });
}

TEST_CASE("TMA needs an aligned tensor") {
  Sketch sketch("wgmma.k16.f32.f16.f16");
  const Tensor loose(sketch.k, sketch.matrix.data(), {sketch.n, sketch.n}, {sketch.n, 1});
  sketch.refuses_job("aligned to 16 bytes", [&](Pipeline& pipe) { pipe.load("a", loose.tile({0, 0}, {64, 64})); });
}

TEST_CASE_FIXTURE(Sketch, "a product in a branch that only some work-items take is refused") {
  const Tile c(k, "c", f32, mma.c(16, 16), 0);
  const LocalTile local(k, "local", f16, {16, 16}, mma);
  const Tile totals(k, "totals", f32, c.per_row(), 0);
  refuses("every work-item", [&] { k.if_(k.local_id(0) < 5, [&] { mma(k, c, local, local); }); });
  refuses("every work-item",
          [&] { k.if_(k.let("low", k.local_id(0) < 5), [&] { reduce(k, totals, c, Combine::add); }); });
  CHECK_NOTHROW(k.if_(n > 0, [&] { mma(k, c, local, local); }));
}

}  // namespace tile_test::mistakes
