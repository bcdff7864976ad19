// A GEMM that ends in the user's own code.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "kgen/blas/call.hpp"

namespace kgen {
namespace detail::blas {

/// Numbers epilogues by their text, so that equal ones share their kernels.
class EpilogueNumbers {
 public:
  std::uint64_t number_of(const std::string& text) {
    const std::lock_guard lock(mutex_);
    return numbers_.try_emplace(text, numbers_.size() + 1).first->second;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::uint64_t> numbers_;
};

/// An epilogue that has been described once, which finds its mistakes and its arguments.
class PreparedEpilogue {
 public:
  PreparedEpilogue(Engine& engine, Type type, const Epilogue& given)
      : by_layout_{seen_from(given, Layout::col_major), seen_from(given, Layout::row_major)} {
    const Type result = given.result.value_or(type);
    if (!result.is_number() || result.lanes() > 1 || result.is_complex() != type.is_complex()) {
      throw ArgumentError(cat({"fuse: a product in ", type.name(), " cannot give a C of ", result.name()}));
    }
    Program program;
    Builder& k = program.kernel("epilogue_alone");
    const GemmResult finish(program, k, type, i64, by_layout_[0]);
    const Value zero = k.literal(i64, 0);
    finish.store(zero, zero, zero, finish.alpha, true);
    const Source source = generate(program);
    number_ = engine.state<EpilogueNumbers>().number_of(cat({result.name(), source.text}));

    constexpr int before_the_epilogues = 6;
    EntryPoint entry = source.entries[0];
    entry.name = "epilogue";
    entry.arguments.erase(entry.arguments.begin(), entry.arguments.begin() + before_the_epilogues);
    for (Argument& argument : entry.arguments) argument.name.erase(0, entry.name.size() + 1);
    signature_.emplace(std::move(entry));
  }

  /// Throws ArgumentError unless the arguments are those that the epilogue declared.
  [[nodiscard]] Fusion with(const Engine& engine, Layout layout, ListView<LaunchArgument> arguments) const {
    signature_->check(arguments, engine.device);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const Argument& declared = signature_->entry().arguments[i];
      if (Engine::stands_for_scratch(arguments[i]))
        throw ArgumentError("the epilogue's '" + declared.name + "' is null");
    }
    const std::size_t mirrored = layout == Layout::row_major ? 1 : 0;
    return {&by_layout_[mirrored], 2 * number_ + mirrored, arguments};
  }

 private:
  /// Kernels see a row-major C as its transpose, and some count in int. The user's code sees neither.
  static Epilogue seen_from(const Epilogue& given, Layout layout) {
    if (!given.body) return given;
    return {[body = given.body, layout](Builder& k, const GemmElement& c) {
              const bool straight = layout == Layout::col_major;
              return body(k, {c.value, convert(straight ? c.row : c.column, i64),
                              convert(straight ? c.column : c.row, i64), convert(c.batch_index, i64)});
            },
            given.result};
  }

  std::array<Epilogue, 2> by_layout_;
  std::uint64_t number_ = 0;
  std::optional<Signature> signature_;
};

}  // namespace detail::blas

/// From `Blas::fuse`, whose queue, kernels and scratch memory it shares. Any thread may call it.
template <class T>
class FusedGemm {
  using Scalar = std::conditional_t<type_of<T>().is_storage_only(), float, T>;
  using Size = detail::AnyInteger;
  using Arguments = detail::ListView<LaunchArgument>;

 public:
  /// C = epilogue(alpha * op(A) * op(B) + beta * C). `arguments` are those that the epilogue declared, in order.
  cl::Event operator()(Layout layout, Op op_a, Op op_b, Size m, Size n, Size k, Scalar alpha, const BlasMatrix& a,
                       const BlasMatrix& b, Scalar beta, const BlasMatrix& c, Arguments arguments = {},
                       const std::vector<cl::Event>& wait_for = {}) const {
    using detail::alone;
    return strided_batched(layout, op_a, op_b, m, n, k, alpha, alone(a), alone(b), beta, alone(c), 1, arguments,
                           wait_for);
  }

  /// The same on each of `batch_count` triples of matrices.
  cl::Event strided_batched(Layout layout, Op op_a, Op op_b, Size m, Size n, Size k, Scalar alpha, const BlasBatch& a,
                            const BlasBatch& b, Scalar beta, const BlasBatch& c, Size batch_count,
                            Arguments arguments = {}, const std::vector<cl::Event>& wait_for = {}) const {
    return detail::blas::Call(*engine_, "fused gemm", type_of<T>(), wait_for)
        .gemm(layout, op_a, op_b, m, n, k, alpha, a, b, beta, c, batch_count,
              epilogue_.with(*engine_, layout, arguments));
  }

 private:
  friend class Blas;

  FusedGemm(std::shared_ptr<detail::blas::Engine> engine, const Epilogue& epilogue)
      : engine_(std::move(engine)), epilogue_(*engine_, type_of<T>(), epilogue) {}

  std::shared_ptr<detail::blas::Engine> engine_;
  detail::blas::PreparedEpilogue epilogue_;
};

}  // namespace kgen
