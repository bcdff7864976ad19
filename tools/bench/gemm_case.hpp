// C = op(A) * op(B) on random column-major matrices without gaps, and the libraries that can compute it.
#pragma once

#include <string>

#include "data.hpp"
#include "harness.hpp"

namespace bench {

template <class T>
class GemmCase {
 public:
  /// `transpositions` is NN, NT, TN or TT.
  GemmCase(const Session& session, Shape size, std::string transpositions);

  /// The right element of C. The matrices of a batch stand side by side, so `j` runs to n * batch.
  [[nodiscard]] Wide expected(std::size_t i, std::size_t j) const;
  [[nodiscard]] std::size_t c_count() const { return shape.m * shape.n * shape.batch; }

  /// With no contenders yet.
  [[nodiscard]] Comparison comparison(std::string routine, char precision) const;
  /// Adds those of cuBLAS, OpenBLAS and CLBlast that were built in, are wanted and suit the device.
  void add_peers(Comparison& comparison, const Session& session) const;

  Shape shape;
  std::string ops;
  std::size_t lda;
  std::size_t ldb;
  Random<T> host_a;
  Random<T> host_b;
  DeviceArray<T> a;
  DeviceArray<T> b;
  Samples samples;
};

}  // namespace bench
