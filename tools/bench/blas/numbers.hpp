// Operands in a precision that is chosen at run time, so that a routine is described and compiled once.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "../data.hpp"

namespace bench::blas {

using std::size_t;

/// An array in s, d, c or z. Copies share it.
class Numbers {
 public:
  Numbers(char precision, size_t count, const std::function<Wide(size_t)>& value);

  static size_t element_bytes(char precision) { return precision == 's' ? 4 : precision == 'z' ? 16 : 8; }
  /// The element that lies at this address.
  static Wide read(char precision, const void* element);

  Wide operator[](size_t index) const { return read(precision_, &(*bytes_)[index * element_bytes(precision_)]); }
  [[nodiscard]] const std::vector<char>& bytes() const { return *bytes_; }
  [[nodiscard]] const void* data() const { return bytes_->data(); }

 private:
  char precision_;
  std::shared_ptr<std::vector<char>> bytes_;
};

enum class Storage { full, band, packed };

/// Where the lower triangle of an n x n matrix lies, column after column. A band has k diagonals below the main one.
struct LowerTriangle {
  Storage storage;
  size_t n;
  size_t k = storage == Storage::band ? n / 4 : n - 1;

  [[nodiscard]] size_t ld() const { return k + 1; }
  /// Of the array.
  [[nodiscard]] size_t size() const { return storage == Storage::packed ? elements() : ld() * n; }
  [[nodiscard]] size_t elements() const { return ld() * n - k * ld() / 2; }
  [[nodiscard]] bool holds(size_t i, size_t j) const { return i >= j && i - j <= k; }
  [[nodiscard]] size_t index(size_t i, size_t j) const {
    return j * ld() + i - (storage == Storage::full ? 0 : storage == Storage::band ? j : j * (j + 1) / 2);
  }
};

}  // namespace bench::blas
