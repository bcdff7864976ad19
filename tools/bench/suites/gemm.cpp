// GEMM through kgen::Blas, beside the libraries.
#include "blas_contender.hpp"
#include "gemm_case.hpp"

namespace bench::gemm_suite {
namespace {

struct Work {
  Shape shape;
  std::vector<std::string> ops;
  std::string group = {};
};

/// The shapes that the project's targets are stated for.
std::vector<Work> standard_work(const Session& session, char precision) {
  const std::vector<std::string> every = {"NN", "NT", "TN", "TT"};
  std::vector<Work> work;
  const auto add = [&](const std::vector<Shape>& shapes, const std::vector<std::string>& ops, const std::string& what) {
    for (const Shape& shape : shapes) work.push_back({shape, ops, std::string("gemm ") + precision + " " + what});
  };
  const auto add_cube = [&](std::size_t size) { add({{size, size, size}}, every, Shape{size, size, size}.text()); };
  if (!session.on_gpu()) {
    add_cube(1024);
    add({{1000, 1000, 1000}, {1023, 1025, 1021}, {1211, 877, 949}}, {"NN"}, "awkward shapes");
    return work;
  }
  add_cube(precision == 'c' || precision == 'z' ? 2048 : 4096);
  if (precision == 's') {
    add({{256, 256, 256},
         {1024, 1024, 1024},
         {4097, 4095, 4093},
         {4096, 16, 4096},
         {128, 128, 65536},
         {8192, 8192, 64},
         {128, 128, 128, 1000}},
        {"NN"}, "awkward shapes");
    add(seeded_shapes(64, 8192, 1), {"NN"}, "seeded shapes");
  }
  if (precision == 'h') {
    add_cube(8192);
    add(seeded_shapes(256, 8192, 8), {"TN"}, "seeded shapes");
  }
  return work;
}

template <class T>
void compare(const Session& session, const kgen::Blas& blas, char precision, const Work& work, const std::string& ops) {
  const GemmCase<T> gemm(session, work.shape, ops);
  const DeviceArray<T> c(session, gemm.c_count());
  Comparison comparison = gemm.comparison("gemm", precision);
  const std::string& held_to = session.choices().tensor_cores;
  comparison.group = work.group + (held_to == "wgmma" ? "" : " with --tensor-cores " + held_to);
  const auto run = [&] { run_gemm(blas, gemm, c); };
  add_kgen(comparison, session, blas, run, [&] { return gemm.samples.error(c); });
  gemm.add_peers(comparison, session);
  session.compare(comparison);
}

void run(const Session& session) {
  const kgen::Blas blas = blas_for(session);
  for_each_precision(session.precisions(session.on_gpu() ? "sdh" : "sd"), [&](auto zero, char precision) {
    std::vector<Work> all = session.has_own_shapes() ? std::vector<Work>() : standard_work(session, precision);
    for (const Shape& shape : session.shapes({})) all.push_back({shape, {"NN"}, std::string("gemm ") + precision});
    for (const Work& work : all) {
      for (const std::string& ops : session.ops(work.ops)) {
        if (ops.size() == 2) compare<decltype(zero)>(session, blas, precision, work, ops);
      }
    }
  });
}

const Suite suite("gemm", "Blas::gemm, beside cuBLAS or OpenBLAS, and CLBlast", run);

}  // namespace
}  // namespace bench::gemm_suite
