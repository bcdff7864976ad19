// Places the waits for asynchronous products, and hands each stage back to the producer as early as it can.
//
// A wait goes just before the first other use of a product's registers, and leaves later products running. Another
// follows a product if only earlier ones still hold some stage, which is then released. In a loop, the products of one
// iteration may run on into the next, but no further.
//
// With `Turns`, a warpgroup has the turn for as long as it has products to issue: it takes it when none are running,
// and passes it on just before it waits for them all.
#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <vector>

#include "kgen/tile/instructions/turns.hpp"
#include "kgen/tile/instructions/wgmma.hpp"
#include "kgen/tile/statements.hpp"

namespace kgen::detail::tiles {

/// A run of statements in one block, which issues a product.
struct IssuedProduct {
  const Stmt* first;
  const Stmt* last;
  Tile accumulator;
  const Symbol* a_registers;  // null if A is in local memory
};

struct ProductLog {
  /// A product that is recorded anywhere else is waited for at once.
  const Block* block = nullptr;
  std::deque<IssuedProduct> products;
  /// This warp's number, in a uniform register.
  std::optional<Value> warp;
  /// The counter of the latest loop.
  const Symbol* turn = nullptr;
};

/// Tiles that arrive and are released together.
struct HeldStage {
  const Stmt* arrival;
  Symbols tiles;
  /// `is_previous`: it is that of the loop's previous iteration.
  std::function<void(bool is_previous)> release;
};

class Waits {
 public:
  /// `drains` are statements before which every product must have finished. The block's scope must still be open.
  Waits(Builder& k, ProductLog& log, std::vector<HeldStage> stages, std::set<const Stmt*> drains = {})
      : k_(k), block_(open_block(k)), stages_(std::move(stages)), drains_(std::move(drains)) {
    for (std::size_t i = 0; i < block_.size(); ++i) {
      Step& step = steps_.emplace_back();
      for (const IssuedProduct& product : log.products) {
        if (product.first == block_[i]) step.product = &product;
      }
      for (;; ++i) {
        step.statements.push_back(block_[i]);
        add_mentions(step.mentions, block_[i]);
        if (step.product == nullptr || step.product->last == block_[i]) break;
      }
      const auto is_read = [&](const HeldStage& stage) { return share_any(stage.tiles, step.mentions); };
      if (step.product == nullptr && std::any_of(stages_.begin(), stages_.end(), is_read))
        step.needs_fence = !fence_inside(*step.statements[0], log.turn);
    }
  }

  /// For a block that runs once.
  void place_all() {
    pass({});
    settle(state_.running.size(), steps_.size());
    block_ = placed_;
  }

  /// For a loop's body. What the last iteration leaves running is for `finish_loop`.
  void place_in_loop(const Turns* turns) {
    pass({});
    const State entry = carried();
    pass(entry);
    // A warpgroup that never waits for all its products would keep the turn, and starve the other.
    if (turns != nullptr && has_drained_) {
      turns_ = turns;
      pass(entry);
    }
    block_ = placed_;
  }

  /// Whether the loop's body expects to have the turn as it begins.
  [[nodiscard]] bool begins_with_turn() const { return turns_ != nullptr && !state_.running.empty(); }

  /// Call this after the loop, where its body's variables are out of scope.
  void finish_loop() {
    state_ = carried();
    if (!state_.running.empty()) wait(state_.running.size());
    for (const Owed& owed : state_.owed) release(owed);
  }

 private:
  struct Step {
    Block statements;
    Symbols mentions;
    const IssuedProduct* product = nullptr;
    /// It reads a stage with ordinary loads, which the next copy could overtake.
    bool needs_fence = false;
  };
  struct Running {
    const Step* step;
    bool is_previous;
  };
  struct Owed {
    std::size_t stage;
    bool is_previous;
  };
  struct State {
    std::vector<Running> running;
    std::vector<Owed> owed;
  };

  [[nodiscard]] State carried() const {
    State state = state_;
    for (Running& running : state.running) running.is_previous = true;
    for (Owed& owed : state.owed) owed.is_previous = true;
    return state;
  }

  void pass(const State& entry) {
    state_ = entry;
    placed_ = {};
    has_drained_ = false;
    for (std::size_t stage = 0; stage < stages_.size(); ++stage) state_.owed.push_back({stage, false});
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      const Step& step = steps_[i];
      settle(count_up_to_last([&](const Running& running) { return conflicts(step, *running.step->product); }), i);
      if (turns_ != nullptr && step.product != nullptr && state_.running.empty())
        place(recorded_apart(k_, [&] { turns_->take(); }));
      place(step.statements);
      if (step.product == nullptr) continue;
      state_.running.push_back({&step, false});
      if (frees_a_stage(i + 1)) settle(state_.running.size() - 1, i + 1);
    }
    settle(count_up_to_last([](const Running& running) { return running.is_previous; }), steps_.size());
  }

  /// Whether a stage is held only by products before the one just issued, which keeps the tensor cores busy meanwhile.
  [[nodiscard]] bool frees_a_stage(std::size_t next) const {
    const std::size_t earlier = state_.running.size() - 1;
    return earlier > 0 && std::any_of(state_.owed.begin(), state_.owed.end(),
                                      [&](const Owed& owed) { return !is_needed(owed, next, earlier); });
  }

  void place(const Block& statements) {
    for (Stmt* stmt : statements) placed_.push_back(stmt);
  }

  [[nodiscard]] std::size_t count_up_to_last(Callback<bool(const Running&)> matches) const {
    std::size_t count = state_.running.size();
    while (count > 0 && !matches(state_.running[count - 1])) --count;
    return count;
  }

  [[nodiscard]] bool conflicts(const Step& step, const IssuedProduct& earlier) const {
    const Symbol* accumulator = earlier.accumulator.kgen_symbol();
    if (step.product != nullptr)  // products that share an accumulator run in order
      return step.product->a_registers == accumulator || step.product->accumulator.kgen_symbol() == earlier.a_registers;
    const auto mentions = [&](const Symbol* symbol) { return symbol != nullptr && step.mentions.count(symbol) != 0; };
    // After a barrier, another warp may overwrite what the product reads.
    bool has_barrier = false;
    for_each_statement(step.statements, [&](const Stmt& stmt) { has_barrier |= stmt.action == Action::barrier; });
    return has_barrier || drains_.count(step.statements[0]) != 0 || mentions(accumulator) ||
           mentions(earlier.a_registers);
  }

  /// Waits for the oldest `count` products, and releases the stages that no step from `next` on needs.
  void settle(std::size_t count, std::size_t next) {
    const Block added = recorded_apart(k_, [&] {
      if (count > 0) wait(count);
      for (auto owed = state_.owed.begin(); owed != state_.owed.end();) {
        if (is_needed(*owed, next)) {
          ++owed;
          continue;
        }
        release(*owed);
        owed = state_.owed.erase(owed);
      }
    });
    place(added);
  }

  void wait(std::size_t count) {
    std::vector<Running>& running = state_.running;
    std::vector<const Tile*> finished;
    for (std::size_t i = 0; i < count; ++i) {
      const Tile& tile = running[i].step->product->accumulator;
      const auto shares_it = [&](const Running& later) {
        return later.step->product->accumulator.kgen_symbol() == tile.kgen_symbol();
      };
      const bool is_gone = running[i].is_previous && is_declared_here(tile.kgen_symbol());
      if (!is_gone && std::none_of(running.begin() + static_cast<std::ptrdiff_t>(i) + 1, running.end(), shares_it))
        finished.push_back(&tile);
    }
    running.erase(running.begin(), running.begin() + static_cast<std::ptrdiff_t>(count));
    has_drained_ = has_drained_ || running.empty();
    if (turns_ != nullptr && running.empty()) turns_->pass();
    wgmma_wait(k_, running.size(), finished);
  }

  [[nodiscard]] bool is_declared_here(const Symbol* symbol) const { return state_of(*symbol).scope->block == &block_; }

  static bool share_any(const Symbols& a, const Symbols& b) {
    return std::any_of(a.begin(), a.end(), [&](const Symbol* symbol) { return b.count(symbol) != 0; });
  }

  [[nodiscard]] bool is_needed(const Owed& owed, std::size_t next, std::size_t finished = 0) const {
    const HeldStage& stage = stages_[owed.stage];
    for (std::size_t i = finished; i < state_.running.size(); ++i) {
      const Running& running = state_.running[i];
      if (running.is_previous == owed.is_previous && share_any(stage.tiles, running.step->mentions)) return true;
    }
    for (std::size_t i = next; i < steps_.size() && !owed.is_previous; ++i) {
      if (steps_[i].statements[0] == stage.arrival || share_any(stage.tiles, steps_[i].mentions)) return true;
    }
    return false;
  }

  void fence() const {
    ptx::fence_async_proxy(k_);
    ptx::sync_warp(k_);
  }

  /// A fence is slow, so a branch that the whole group takes or skips has its own. False for any other statement.
  bool fence_inside(Stmt& stmt, const Symbol* turn) const {
    if (stmt.action != Action::branch || !stmt.otherwise.empty() || !is_independent(*stmt.operands[0], turn))
      return false;
    for (Stmt* added : recorded_apart(k_, [&] { fence(); })) stmt.body.push_back(added);
    return true;
  }

  void release(const Owed& owed) const {
    const HeldStage& stage = stages_[owed.stage];
    const auto has_loaded = [&](const Step& step) { return step.needs_fence && share_any(stage.tiles, step.mentions); };
    if (std::any_of(steps_.begin(), steps_.end(), has_loaded)) fence();
    stage.release(owed.is_previous);
  }

  Builder& k_;
  Block& block_;
  std::vector<HeldStage> stages_;
  std::set<const Stmt*> drains_;
  std::vector<Step> steps_;
  State state_;
  Block placed_;
  const Turns* turns_ = nullptr;
  bool has_drained_ = false;
};

}  // namespace kgen::detail::tiles
