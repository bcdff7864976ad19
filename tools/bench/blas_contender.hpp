// kgen::Blas as a contender.
#pragma once

#include <functional>
#include <string>
#include <utility>

#include "gemm_case.hpp"
#include "harness.hpp"
#include "kgen/blas.hpp"

namespace bench {

inline kgen::Op op_from(char letter) { return letter == 'N' ? kgen::Op::none : kgen::Op::transpose; }

inline kgen::Blas blas_for(const Session& session, kgen::FloatMath math = kgen::FloatMath::exact) {
  kgen::BlasOptions options = session.blas_options();
  options.float_math = math;
  const kgen::Blas blas(session.queue(), options);
  // On a queue with profiling, each call's own event would cost the GPU some microseconds, which no peer pays.
  return session.choices().clock == Clock::events ? blas.without_events() : blas;
}

template <class T>
void run_gemm(const kgen::Blas& blas, const GemmCase<T>& gemm, const DeviceArray<T>& c) {
  const auto [m, n, k, batch] = gemm.shape;
  blas.gemm_strided_batched<T>(kgen::Layout::col_major, op_from(gemm.ops[0]), op_from(gemm.ops[1]), m, n, k, 1,
                               {gemm.a.buffer(), 0, gemm.lda, m * k}, {gemm.b.buffer(), 0, gemm.ldb, k * n}, 0,
                               {c.buffer(), 0, m, m * n}, batch);
}

/// Adds a call of `blas`, noted with the kernel that it chose.
inline void add_kgen(Comparison& comparison, const Session& session, const kgen::Blas& blas, std::function<void()> run,
                     std::function<double()> error) {
  Contender contender = session.on_queue("kgen", std::move(run), std::move(error));
  contender.note_after_run = [blas] {
    const kgen::Choice choice = blas.last_choice();
    return choice.family + " " + settings_text(choice.settings);
  };
  comparison.contenders.push_back(std::move(contender));
}

}  // namespace bench
