// GEMM through kgen::Blas, beside the libraries.
#include "blas_contender.hpp"
#include "gemm_case.hpp"
#include "gemm_shapes.hpp"

namespace bench::gemm_suite {
namespace {

template <class T>
void compare(const Session& session, const kgen::Blas& blas, char precision, const GemmWork& work) {
  for (const std::string& ops : session.ops(work.ops)) {
    if (ops.size() != 2) continue;
    const GemmCase<T> gemm(session, work.shape, ops);
    const DeviceArray<T> c(session, gemm.c_count());
    Comparison comparison = gemm.comparison("gemm", precision);
    const std::string& held_to = session.choices().tensor_cores;
    comparison.group = std::string("gemm ") + precision + (work.group.empty() ? "" : " " + work.group) +
                       (held_to == "wgmma" ? "" : " with --tensor-cores " + held_to);
    const auto run = [&] { run_gemm(blas, gemm, c); };
    add_kgen(comparison, session, blas, run, [&] { return gemm.samples.error(c); });
    gemm.add_peers(comparison, session);
    session.compare(comparison);
  }
}

void run_standard(const Session& session) {
  const kgen::Blas blas = blas_for(session);
  for_each_precision(session.precisions(session.on_gpu() ? "sdhcz" : "sd"), [&](auto zero, char precision) {
    std::vector<GemmWork> all;
    if (!session.has_own_shapes()) all = standard_products(session.on_gpu(), precision);
    for (const Shape& shape : session.shapes({})) all.push_back({shape, {"NN"}, ""});
    for (const GemmWork& work : all) compare<decltype(zero)>(session, blas, precision, work);
  });
}

void run_deepbench(const Session& session) {
  if (session.has_own_shapes()) return;
  const kgen::Blas blas = blas_for(session);
  for_each_precision(session.precisions("s"), [&](auto zero, char precision) {
    for (const GemmWork& work : deepbench_products()) {
      const auto [m, n, k, batch] = work.shape;
      const bool suits_a_cpu = m * n * k <= std::size_t{1} << 31U && k < 100000;
      if (session.on_gpu() || suits_a_cpu) compare<decltype(zero)>(session, blas, precision, work);
    }
  });
}

const Suite standard("gemm", "Blas::gemm, beside cuBLAS or OpenBLAS, and CLBlast", run_standard);
const Suite deepbench("deepbench", "Blas::gemm on DeepBench's shapes, beside the same", run_deepbench);

}  // namespace
}  // namespace bench::gemm_suite
