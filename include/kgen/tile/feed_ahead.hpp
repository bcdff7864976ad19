// A pipeline whose work-items copy their own tiles, some turns ahead of using them. One barrier a turn, just after the
// last read of its stage, both frees that stage for the next copy and opens the following one.
#pragma once

#include <algorithm>
#include <optional>

#include "kgen/tile/copy.hpp"
#include "kgen/tile/feed.hpp"
#include "kgen/tile/instructions/cp_async.hpp"

namespace kgen::detail::tiles {

class FeedAhead : public Feed {
 public:
  using Feed::Feed;

  void run(const Jobs& jobs, LoopBody job) override {
    for_each_job(jobs, [&](Value number) {
      job(number);
      // This frees the tiles for the next job. PoCL 3.1 needs it after the last job too, or it gets guarded stores at
      // a job's end wrong.
      if (jobs.in_a_row || isa_.is_on == nullptr || isa_.is_emulated) k.barrier();
    });
  }

  void for_(const PipelinedLoop& loop) override {
    const auto fill = [&](const Value& turn, const Value& is_wanted) {
      filling_.emplace(Filling{k.let("stage", turn % stages_), is_wanted});
      only_requests([&] { loop.turn(k.let("inside", min(turn, loop.count - 1))); });
      filling_.reset();
    };
    k.for_("ahead", 0, stages_, [&](Value turn) {
       k.if_(turn < loop.count, [&] { fill(turn, k.literal(boolean, true)); });
       commit();
     }).unroll_by(1);
    if (stages_ > 1) arrive(stages_ - 1);
    k.for_("turn", 0, loop.count, [&](Value turn) {
       if (stages_ == 1) arrive(0);
       using_.emplace(k.let("stage", turn % stages_));
       loop.turn(turn);
       after_last_read(loop, [&] {
         stages_ > 1 ? arrive(stages_ - 2) : k.barrier();
         const Value ahead = k.let("ahead", turn + stages_);
         const Value is_wanted = k.let("is_wanted", ahead < loop.count);
         for (Stmt* stmt : recorded_apart(k, [&] { fill(ahead, is_wanted); })) open_block(k).push_back(stmt);
         commit();
       });
     }).unroll_by(1);
    if (is_asynchronous()) ptx::cp_async_wait(k, 0);  // the last turns' copies only write zeros
  }

  LocalTile load(std::size_t stream, const TensorTile& source) override {
    const bool in_loop = streams_[stream].loop >= 0;
    LocalTile tile = stage_of(stream, filling_ ? filling_->stage : in_loop ? using_.value() : k.literal(i32, 0));
    const Value is_wanted = filling_ ? filling_->is_wanted : k.literal(boolean, true);
    if (filling_ || !in_loop) request([&] { start_copy(stream, tile, source, is_wanted); });
    if (in_loop) return tile;
    commit();
    arrive(0);
    return tile;
  }

 private:
  struct Filling {
    Value stage;
    Value is_wanted;
  };

  [[nodiscard]] bool is_asynchronous() const { return isa_.has_ldmatrix && !isa_.is_emulated; }

  void start_copy(std::size_t stream, const LocalTile& tile, const TensorTile& source, const Value& is_wanted) const {
    if (isa_.has_ldmatrix && !isa_.has_tma && copy_by_cp_async(k, tile, source, is_wanted)) return;
    k.if_(is_wanted, [&] {
      if (isa_.has_tma) return emulate_tma(k, tile.kgen_store(), map_of(stream, source));
      copy(k, tile, source, {}, streams_[stream].name.where());
    });
  }

  void commit() const {
    if (is_asynchronous()) ptx::cp_async_commit(k);
  }

  /// Records `body`, and moves it up to just after the last statement that reads one of the loop's stages.
  void after_last_read(const PipelinedLoop& loop, Body body) const {
    Block& block = open_block(k);
    const auto reads_stage = [&](Stmt* stmt) {
      const Symbols mentions = mentions_of(stmt);
      for (std::size_t i = 0; i < streams_.size(); ++i) {
        if (streams_[i].loop == static_cast<int>(loop.number) && mentions.count(symbol_of(rings_[i])) != 0) return true;
      }
      return false;
    };
    const std::size_t end = block.size();
    std::size_t place = end;
    while (place > 0 && !reads_stage(block[place - 1])) --place;
    body();
    std::rotate(block.begin() + place, block.begin() + end, block.end());
  }

  void arrive(int pending) const {
    if (is_asynchronous()) ptx::cp_async_wait(k, pending);
    k.barrier();
  }

  std::optional<Filling> filling_;
  std::optional<Value> using_;
};

}  // namespace kgen::detail::tiles
