// Every routine of BLAS beside CLBlast's: warm, and at its first call.
#include <algorithm>

#include "../cold_process.hpp"
#include "routines.hpp"
#include "src/clblast/library.hpp"

namespace bench::blas {
namespace {

/// Without a choice of precisions, a routine runs in the first that it has: s, or else c.
void for_each_routine(const Session& session, const std::function<void(const Routine&, const Calls&)>& body) {
  const std::vector<std::string>& only = session.choices().only;
  for (const Routine& routine : routines()) {
    if (!only.empty() && std::count(only.begin(), only.end(), routine.name) == 0) continue;
    const std::string precisions = session.precisions({routine.calls.front().precision});
    for (const Calls& calls : routine.calls) {
      if (precisions.find(calls.precision) != std::string::npos) body(routine, calls);
    }
  }
}

void run_warm(const Session& session) {
  check_status(static_cast<cl_int>(kgen::drop_in::set_options(session.blas_options())), "setting the options");
  for_each_routine(session, [&](const Routine& routine, const Calls& calls) {
    const Sizes& sizes = routine.sizes;
    const size_t large = session.on_gpu() ? sizes.large_on_gpu : sizes.large_on_cpu;
    for (const Shape& shape : session.shapes({{sizes.small}, {sizes.odd}, {large}})) {
      const Case each(session, calls.precision, shape.m);
      const bool has_ceiling =
          (shape.m == large || session.has_own_shapes()) && session.choices().first_call_of.empty();
      each.compare(routine.name, routine.work(each), calls, has_ceiling ? routine.ceiling : Ceiling::none);
    }
  });
  kgen::drop_in::clear_cache();
}

void run_cold(const Session& session) {
  for_each_routine(session, [&](const Routine& routine, const Calls& calls) {
    for (const Shape& shape : session.shapes({{routine.sizes.odd}})) {
      const std::string arguments =
          "blas --only " + routine.name + " -p " + calls.precision + " --shape " + shape.text(1);
      // A wrong result already makes its process fail.
      Comparison comparison{"first-call", calls.precision, routine.name + " " + shape.text(1), Unit::first_call, 1, 1};
      comparison.group = "the first call";
      comparison.contenders.push_back(in_cold_process(session, "kgen", arguments));
      if (calls.theirs && session.wants("clblast"))
        comparison.contenders.push_back(in_cold_process(session, "clblast", arguments));
      session.compare(comparison);
    }
  });
}

const Suite warm("blas", "Every routine of BLAS, beside CLBlast and a buffer copy or cuBLAS", run_warm);
const Suite cold("first-call", "Every routine's first call with empty caches, beside CLBlast's", run_cold);

}  // namespace
}  // namespace bench::blas
