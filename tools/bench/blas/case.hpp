// One routine at one size: its operands, and its comparison with the peers.
#pragma once

#include <clblast.h>

#include <functional>
#include <string>

#include "numbers.hpp"

namespace bench::blas {

/// What a call takes. The scalars of a batch are all 1, or all 0.
struct Arguments {
  size_t n;
  cl_mem a;
  cl_mem b;
  cl_mem out;
  /// For CLBlast's GEMM.
  cl_mem scratch;
  /// Of the items of a batch.
  const size_t* offsets;
  const void* ones;
  const void* zeros;
  cl_command_queue* queue;
};

using Call = std::function<clblast::StatusCode(const Arguments&)>;

/// kgen runs through the routines of its libclblast, so the same arguments serve both. CLBlast's call may be empty.
struct Calls {
  char precision;
  Call ours;
  Call theirs;
};

/// The relative error of an output. `read` copies its bytes from an offset.
using Read = std::function<void(size_t offset, size_t bytes, void* to)>;
using Check = std::function<double(const Read& read)>;

inline constexpr size_t batch_count = 64;

struct Work {
  std::string label;
  Unit unit;
  /// Elements that must move, or multiply-adds.
  size_t amount;
  /// The longest sum.
  size_t terms;
  /// The inputs. Each contender has copies of its own, since swap and rot change `a`.
  Numbers a;
  Numbers b;
  /// What the output holds before the first call.
  Numbers out;
  Check check;
  /// Between the items of a batch.
  size_t stride = 0;
};

/// What a routine is set beside at its large size, as well as CLBlast.
enum class Ceiling { none, copy, cublas };

class Case {
 public:
  Case(const Session& session, char letter, size_t size) : precision(letter), n(size), session_(session) {}

  [[nodiscard]] Numbers numbers(size_t count, const std::function<Wide(size_t)>& value) const {
    return {precision, count, value};
  }
  /// Between -1 and 1, in both parts.
  [[nodiscard]] Numbers random(std::initializer_list<size_t> sizes, unsigned seed) const;
  /// Near the identity and with a real diagonal, so that repeated calls in place do not sink to denormals.
  [[nodiscard]] Numbers near_identity(const LowerTriangle& where) const;

  /// For an output of rows x columns, without gaps.
  [[nodiscard]] Check sampled(size_t rows, size_t columns, size_t terms,
                              const std::function<Wide(size_t i, size_t j)>& expected) const;

  void compare(const std::string& routine, const Work& work, const Calls& calls, Ceiling ceiling) const;

  const char precision;
  const size_t n;

 private:
  void add_cublas(Comparison& comparison, const std::string& routine, const Work& work) const;

  const Session& session_;
};

}  // namespace bench::blas
