// How a GEMM kernel finishes: scale by alpha, add beta * C, pass through the user's own code, and store.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kgen/blocks/scaling.hpp"
#include "kgen/blocks/vectors.hpp"
#include "kgen/kgen.hpp"

namespace kgen {

/// One element of a product, on its way to C.
struct GemmElement {
  /// alpha * sum + beta * C, in the precision that the kernel computes in.
  Value value;
  Value row;
  Value column;
  /// Which matrix of a batch.
  Value batch_index;
};

/// The user's code at the end of a GEMM. `body` returns what to store. Arguments that it declares on the builder
/// become the kernel's last arguments:
///
///   kgen::Epilogue{[](kgen::Builder& k, const kgen::GemmElement& c) { return c.value + k.input("bias", f32)[c.row]; }}
struct Epilogue {
  std::function<Value(Builder&, const GemmElement&)> body = {};
  /// The type of C's elements, where it is not that of A and B.
  std::optional<Type> result = {};
};

/// The arguments of a matrix in a strided batch. Element (i, j) is at `offset + item * stride + j * ld + i`.
struct MatrixArgument {
  MatrixArgument(Builder& k, const std::string& name, Type type, Type index, Access access, Aliasing aliasing)
      : buffer(k.pointer(name, type, Space::global, access, aliasing)),
        offset(k.scalar(name + "_offset", index)),
        ld(k.scalar(name + "_ld", index)),
        stride(k.scalar(name + "_stride", index)) {}

  Pointer buffer;
  Value offset;
  Value ld;
  Value stride;
};

/// An epilogue as a helper of a kernel, on which it declares the epilogue's arguments.
class EpilogueFunction {
 public:
  EpilogueFunction(Program& program, Builder& k, Type real, Type index, const Epilogue& epilogue) : k_(k) {
    const detail::Function* helper = nullptr;
    helper_ = program.function("epilogue", epilogue.result.value_or(real), [&](Builder& f) {
      const GemmElement element{f.scalar("c_value", real), f.scalar("c_row", index), f.scalar("c_column", index),
                                f.scalar("c_item", index)};
      f.return_(epilogue.body(f, element));
      helper = &detail::recorder_of(f).function();
    });
    has_effects_ = helper->has_effects;
    constexpr std::size_t element_parts = 4;
    for (std::size_t i = element_parts; i < helper->arguments.size(); i++)
      extras_.push_back(passed_on(*helper->arguments[i]));
  }

  Value operator()(const GemmElement& element) const {
    std::vector<Operand> arguments{element.value, element.row, element.column, element.batch_index};
    for (const Operand& extra : extras_) arguments.push_back(extra);
    return k_.call("result", helper_.value(), arguments);
  }

  [[nodiscard]] bool has_effects() const { return has_effects_; }

 private:
  /// The kernel's argument for one of the epilogue's. Its prefix keeps it apart from the kernel's own.
  [[nodiscard]] Operand passed_on(const detail::Symbol& argument) const {
    const std::string text = "epilogue_" + argument.name;
    const Name name(text, argument.where);
    if (!argument.is_pointer) return k_.scalar(name, argument.type);
    return k_.pointer(name, argument.type, argument.memory.space,
                      argument.memory.writable ? Access::read_write : Access::read_only,
                      argument.no_alias ? Aliasing::none : Aliasing::possible);
  }

  Builder& k_;
  std::optional<Helper> helper_;
  std::vector<Operand> extras_;
  bool has_effects_ = false;
};

/// Declares a kernel's last arguments: alpha, beta, c, c_offset, c_ld, c_stride, and then the epilogue's.
class GemmResult {
 public:
  GemmResult(Program& program, Builder& k, Type real, Type index, const Epilogue& epilogue)
      : alpha(k.scalar("alpha", real)),
        beta(k.scalar("beta", real)),
        c(k, "c", epilogue.result.value_or(real), index, Access::read_write, Aliasing::possible),
        k_(k) {
    if (epilogue.body) finish_.emplace(program, k, real, index, epilogue);
  }

  /// What to store for an element. It must lie inside C.
  [[nodiscard]] Value finished(const GemmElement& element) const {
    return finish_ ? (*finish_)(element) : element.value;
  }

  /// Scales, finishes and stores `product`, whose lanes run down a column from (row, column) and lie inside C.
  /// `aligned` says that their address is a multiple of their size.
  void store(const Value& item, const Value& row, const Value& column, const Value& product, bool aligned) const {
    const Pointer first = k_.let("first", c.buffer + (c.offset + item * c.stride + column * c.ld + row));
    const int lanes = product.type().lanes();
    const auto place = [&] { return vector_in(first[0], lanes, aligned); };
    const Var value = k_.var("value", scaled_by(alpha, product));
    k_.if_(beta != 0, [&] { value = add_scaled(beta, convert(place(), product.type()), value); });
    const auto lane = [&](int i) { return finished({value.lane(i), row + i, column, item}); };
    const Value result = finish_ ? make_vector(lanes, lane) : Value(value);
    place() = result;
  }

  /// If not, `finished` may run twice for an element.
  [[nodiscard]] bool has_effects() const { return finish_ && finish_->has_effects(); }

  const Value alpha;
  const Value beta;
  const MatrixArgument c;

 private:
  Builder& k_;
  std::optional<EpilogueFunction> finish_;
};

}  // namespace kgen
