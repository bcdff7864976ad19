// The body of a kernel or a helper. Its members are defined in declarations.hpp, control_flow.hpp and effects.hpp.
#pragma once

#include <string_view>
#include <vector>

#include "kgen/dsl/counting.hpp"
#include "kgen/dsl/helper.hpp"
#include "kgen/dsl/options.hpp"

namespace kgen {

class Builder;
class Switch;

namespace detail {

using Body = Callback<void()>;
using LoopBody = Callback<void(Value)>;

const Recorder& recorder_of(const Builder& builder);

}  // namespace detail

/// What `if_` returns, for the arms that follow it.
class Branch {
 public:
  Branch else_if(const Operand& condition, detail::Body body) &&;
  void else_(detail::Body body, Location where = Location::here()) &&;

 private:
  friend class Builder;
  friend class Switch;

  Branch(const detail::Recorder& recorder, detail::Block* rest, int levels)
      : recorder_(recorder),
        scope_(detail::state_of(recorder.function()).current, recorder.storage().lifetime),
        rest_(rest),
        levels_(levels),
        made_after_(recorder.storage().operations) {}

  static Branch arm(const detail::Recorder& recorder, const Operand& condition, detail::Body body, int levels);
  void in_rest(Location where, detail::Body body) const;

  detail::Recorder recorder_;
  detail::Handle<const detail::Scope> scope_;
  detail::Block* rest_;  // where the later arms go; null once a constant condition has held
  int levels_;
  std::uint64_t made_after_;
  std::uint64_t branched_at_ = 0;
};

/// What a run-time loop returns.
class Loop {
 public:
  /// Asks the device's compiler to unroll the loop this many times. 1 asks it not to.
  void unroll_by(const Operand& factor) const {
    detail::Stmt& loop = *loop_.at(factor.where());
    loop.unroll_by = detail::constant_of(*storage_, factor, "the unroll factor", 1)->number;
  }

  /// Asks it to unroll the loop in full if it can. Unlike `Builder::unroll`, this suits any loop.
  void unroll_fully() const { loop_->unroll_by = detail::unroll_fully; }

  /// The author's promise that the last step of this `for_` fits the counter's type. The source has the plain loop.
  Loop assume_no_overflow() const {
    if (loop_->action == detail::Action::for_loop) loop_->operands.resize(3);
    return *this;
  }

 private:
  friend class Builder;

  Loop(detail::Workspace& storage, detail::Stmt& loop) : storage_(&storage), loop_(&loop, storage.lifetime) {}

  detail::Storage* storage_;
  detail::Handle<detail::Stmt> loop_;
};

/// Like a handle, it throws if it is used once its Program has gone.
class Builder {
 public:
  explicit Builder(detail::Function& function) : recorder_(function) {}
  Builder(const Builder&) = delete;  // write `auto& k = program.kernel(...)`, and capture it with [&]
  Builder& operator=(const Builder&) = delete;
  ~Builder() = default;

  // Arguments, in the order of these calls.

  /// An argument passed by value: a number, a vector or a struct. A half is passed as a float.
  Value scalar(Name name, Type type);
  /// A global buffer that is only read.
  Pointer input(Name name, Type type, Aliasing aliasing = Aliasing::possible);
  /// A global buffer that is written, and may be read.
  Pointer output(Name name, Type type, Aliasing aliasing = Aliasing::possible);
  /// Any other pointer. A kernel's pointer to local memory is sized at launch.
  Pointer pointer(Name name, Type type, Space space, Access access, Aliasing aliasing = Aliasing::possible);

  // How to launch a kernel.

  /// The work-items in each dimension, from constants, integer arguments and launch sizes.
  void global_size(const std::vector<Operand>& sizes, Location where = Location::here());
  /// A size that the launch depends on, and that is no argument.
  Value launch_size(Name name);
  /// A condition on integer arguments and launch sizes, such as `n % 64 == 0`. A launch that breaks it is refused.
  void require(const Operand& condition);
  /// Limits registers so that this many groups fit on a compute unit, where the target can (CUDA's launch bounds).
  void groups_per_unit(const Operand& count);
  /// The text inside an `__attribute__((...))` on an OpenCL function.
  void attribute(detail::Text text, Location where = Location::here());

  // The work-item. `type` is an integer of 32 or 64 bits.

  [[nodiscard]] Value global_id(int dimension, Type type = i32, Location where = Location::here()) const;
  [[nodiscard]] Value local_id(int dimension, Type type = i32, Location where = Location::here()) const;
  [[nodiscard]] Value group_id(int dimension, Type type = i32, Location where = Location::here()) const;
  /// `get_global_size`, `get_local_size` and `get_num_groups`.
  [[nodiscard]] Value global_count(int dimension, Type type = i32, Location where = Location::here()) const;
  [[nodiscard]] Value local_count(int dimension, Type type = i32, Location where = Location::here()) const;
  [[nodiscard]] Value group_count(int dimension, Type type = i32, Location where = Location::here()) const;
  /// The kernel's required work-group size, in three dimensions; empty if it has none, and in a helper.
  [[nodiscard]] std::vector<Value> work_group() const;

  // Declarations. A name may be used again; the printer tells the two apart.

  /// A C++ number as a device value of this type.
  [[nodiscard]] Value literal(Type type, const Operand& number) const;
  /// Computes a value once, here.
  Value let(Name name, const Operand& value);
  Pointer let(Name name, const Pointer& pointer);
  Var var(Name name, const Operand& initial);
  Var var(Name name, Type type, const Operand& initial);
  /// Not initialised.
  Var var(Name name, Type type);
  PointerVar var(Name name, const Pointer& initial);
  /// Memory that the work-group shares.
  Pointer local_tile(Name name, Type type, const Shape& shape, const Pad& pad = {}, Align align = {});
  /// One variable that the work-group shares. It starts with no value.
  Var local_var(Name name, Type type);
  /// A private array that becomes scalars: its indices must be constant once loops are unrolled.
  Pointer registers(Name name, Type type, const Shape& shape);
  /// Likewise, with every element set to `initial`.
  Pointer registers(Name name, Type type, const Shape& shape, const Operand& initial);
  /// A private array that data may index, and that helpers may take.
  Pointer array(Name name, Type type, const Shape& shape);
  /// Likewise, with its first values. The last index runs fastest, and elements that are left over are zero.
  Pointer array(Name name, Type type, const Shape& shape, const std::vector<Operand>& values);
  /// From registers of R vectors with C lanes, C vectors with R lanes: one assignment for each lane.
  Pointer transpose_lanes(Name name, const Pointer& rows);

  // Control flow. Each lambda runs once, now; one that constants rule out does not run.

  Branch if_(const Operand& condition, detail::Body body);
  /// Picks by a scalar integer: `switch_(n).case_(0, body).case_({1, 2}, body).default_(body)`.
  [[nodiscard]] Switch switch_(const Operand& selector);
  /// A loop that is unrolled in full, so that its counter may index registers. Its bounds are made of constants and
  /// the counters of outer unrolled loops.
  void unroll(Name counter, const Operand& count, detail::LoopBody body);
  void unroll(Name counter, const Operand& begin, const Operand& end, const Operand& step, detail::LoopBody body);
  void unroll(const Axis& outer, const Axis& inner, detail::Callback<void(Value, Value)> body);
  void unroll(const Axis& outer, const Axis& middle, const Axis& inner,
              detail::Callback<void(Value, Value, Value)> body);
  /// Runs while the counter is below `end`; or above it, if `step` is negative. The last step never overflows.
  Loop for_(Name counter, const Operand& begin, const Operand& end, detail::LoopBody body);
  Loop for_(Name counter, const Operand& begin, const Operand& end, const Operand& step, detail::LoopBody body);
  /// `for (counter = begin; condition(counter); counter = next(counter))`.
  Loop for_(Name counter, const Operand& begin, detail::Callback<Value(Value)> condition,
            detail::Callback<Value(Value)> next, detail::LoopBody body);
  Loop while_(detail::Callback<Value()> condition, detail::Body body, Location where = Location::here());
  Loop do_while(detail::Body body, detail::Callback<Value()> condition, Location where = Location::here());
  void break_(Location where = Location::here());
  void continue_(Location where = Location::here());
  void return_(Location where = Location::here());
  void return_(const Operand& result);

  // Effects. Each is a statement, so C++'s order of evaluation matters: put at most one in a C++ expression.

  void comment(detail::Text text, Location where = Location::here());
  /// The comment above the function.
  void describe(detail::Text text);
  void barrier(Fence fence = Fence::local, Location where = Location::here());
  /// Orders this work-item's own accesses.
  void fence(Fence fence, Location where = Location::here());
  void call(const Helper& helper, const std::vector<Operand>& arguments, Location where = Location::here());
  Value call(Name result, const Helper& helper, const std::vector<Operand>& arguments);
  /// On 32- and 64-bit integers; `add`, `subtract` and `exchange` on floats too. A result is the value before.
  void atomic(Atomic operation, Ref&& place, const Operand& value);
  Value atomic(Name before, Atomic operation, Ref&& place, const Operand& value);
  Value compare_exchange(Name before, Ref&& place, const Operand& expected, const Operand& desired);
  /// `printf`, with scalar arguments that are checked against the format.
  void print(detail::Text format, const std::vector<Operand>& arguments = {}, Location where = Location::here());

  // Escape hatches. In text, `$0` stands for the first operand, and so on.

  /// Turns one check off for the statements of `body`, and the helpers that they call. It opens no scope.
  void unchecked(Check check, detail::Body body);
  /// A call of a function that kgen does not know, and that has no effects.
  [[nodiscard]] Value intrinsic(Type result, Name function, const std::vector<Operand>& arguments) const;
  /// Statements in the target's language.
  void raw(detail::Text text, const std::vector<Bind>& operands = {}, Clobber clobber = Clobber::nothing,
           Location where = Location::here());
  /// Inline PTX. A local pointer is passed as a 32-bit shared address, any other as 64 bits.
  void assembly(detail::Text text, const std::vector<Bind>& operands = {}, Clobber clobber = Clobber::nothing,
                Location where = Location::here());

 private:
  friend const detail::Recorder& detail::recorder_of(const Builder& builder);

  [[nodiscard]] detail::Workspace& storage() const { return recorder_.storage(); }
  [[nodiscard]] detail::Function& function() const { return recorder_.function(); }
  void require_kernel(std::string_view what, Location where) const;
  const detail::Expr* launch_formula(const detail::Expr* formula, Location where) const;
  detail::Symbol& argument(const Name& name, Type type);
  [[nodiscard]] Value work_item(detail::Query query, int dimension, Type type, Location where) const;
  Pointer private_array(detail::Role role, const Name& name, Type type, const Shape& shape);
  Loop counted_loop(const Name& counter, const detail::Expr* begin, const detail::Counting* counting,
                    std::int64_t trips, detail::Callback<Value(Value)> condition, detail::Callback<Value(Value)> next,
                    detail::LoopBody body);
  Loop counted_loop(const Name& counter, const detail::Counting& counting, std::int64_t trips, detail::LoopBody body);
  void jump(detail::Action action, std::string_view keyword, Location where);
  void order_memory(detail::Action action, Fence fence, Location where);
  Value perform(const Name* result, const detail::Expr* effect);
  Value perform_call(const Name* result, const Helper& helper, const std::vector<Operand>& arguments, Location where);
  Value perform_atomic(const Name* result, detail::AtomicOp operation, const Ref& place, detail::Operands values);
  void embed(detail::Action action, std::string_view text, const std::vector<Bind>& operands, Clobber clobber,
             Location where);

  detail::Recorder recorder_;
};

inline const detail::Recorder& detail::recorder_of(const Builder& builder) { return builder.recorder_; }

}  // namespace kgen
