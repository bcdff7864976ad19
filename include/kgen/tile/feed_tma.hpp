// A pipeline with warp specialisation: a producer warp requests tiles by TMA, and runs ahead of the consumers, into the
// next job too. Each stage has two barriers. `full` ends a phase when its bytes have arrived, and `empty` when every
// consumer warp has left it. At the start they leave every stage once, to say that the tensor maps are ready.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "kgen/tile/feed.hpp"
#include "kgen/tile/instructions/tma.hpp"
#include "kgen/tile/waits.hpp"

namespace kgen::detail::tiles {

class FeedByTma : public Feed {
 public:
  FeedByTma(Builder& builder, const TiledMma& mma, int stages, const std::deque<Stream>& streams, const Pointer& maps,
            PingPong ping_pong)
      : Feed(builder, mma, stages, streams),
        maps_(maps),
        has_teams_(ping_pong == PingPong::jobs),
        takes_turns_(ping_pong != PingPong::none && consumers() == 256) {
    for (std::size_t i = 0; i < streams.size(); ++i) {
      const Stream& stream = streams[i];
      if (!stream.joins_previous) {
        arrivals_.push_back({i, stream.loop, barrier_count_});
        barrier_count_ += stream.loop < 0 ? 1 : stages;
      }
      arrivals_.back().tiles.insert(symbol_of(rings_[i]));
      arrival_of_.push_back(arrivals_.size() - 1);
      cursors_.try_emplace(stream.loop, k, stream.loop < 0 ? 1 : stages);
    }
    barriers_.emplace(ptx::shared_address(k, "barriers_address", k.local_tile("barriers", u64, 2 * barrier_count_)));
  }

  void run(const Jobs& jobs, LoopBody job) override {
    const Value warp = ptx::uniform(k, "warp", k.local_id(0) >> 5);
    log_.warp.emplace(warp);
    for (std::size_t i = 0; i < rings_.size(); ++i) {
      addresses_.push_back(ptx::shared_address(k, "ring_address", rings_[i]));
      arrivals_[arrival_of_[i]].tiles.insert(symbol_of(addresses_[i]));  // a product mentions only this
    }
    const int producer = consumers() / 32;
    set_up(warp);
    postpone_lets(open_block(k));
    const bool trades_registers = isa_.producer_items(consumers()) > 32;
    k.if_(warp >= producer, [&] {
       if (trades_registers) ptx::release_registers(k, 40);
       const Value is_elected = ptx::elect_one(k);
       k.if_(warp == producer && is_elected, [&] {
         for (const Stream& stream : streams_) are_streamed_.push_back(is_streamed(k, stream.source.tensor()));
         for_each_job(jobs,
                      [&](Value number) { acting_as(Part::producer, [&] { produce(-1, [&] { job(number); }); }); });
       });
     }).else_([&] {
      if (trades_registers) ptx::claim_registers(k, 232);
      if (takes_turns_) turns_.emplace(k, warp);
      has_teams_ ? consume_every_other(jobs, warp >> 2, job)
                 : for_each_job(jobs, [&](Value number) { consume(number, job); });
      keep_barriers_to_consumers(open_block(k));
    });
  }

  void for_(const PipelinedLoop& loop) override {
    const int number = static_cast<int>(loop.number);
    if (part_ == Part::other_team) return request([&] { skip(number, max(loop.count, 0)); });
    if (part_ == Part::producer) {
      return request([&] {
        k.for_("turn", 0, loop.count, [&](Value turn) { produce(number, [&] { loop.turn(turn); }); }).unroll_by(1);
      });
    }
    // Until the other team has read its stages, the parity of `full` could not tell this job's phases from that one's.
    if (has_teams_) turns_.value().take();
    // ptxas keeps products from overlapping unless it sees that the loop runs, with the last wait on the same path.
    const Block* const outer = log_.block;
    k.if_(loop.count > 0, [&] { consume_turns(loop); });
    log_.block = outer;
    if (!open_block(k).empty()) loops_.insert(open_block(k).back());
    if (has_teams_) k.if_(loop.count <= 0, [&] { turns_.value().pass(); });
  }

  LocalTile load(std::size_t stream, const TensorTile& source) override {
    Arrival& arrival = arrivals_[arrival_of_[stream]];
    const Cursor& cursor = cursors_.at(arrival.loop);
    const Value stage = arrival.loop < 0 ? k.literal(i32, 0) : k.let("stage", cursor.stage);
    LocalTile tile = stage_of(stream, stage, &log_, addresses_.at(stream));
    const Value barrier = arrival.first_barrier + stage;
    if (part_ == Part::producer) {
      request([&] {
        if (stream == arrival.first_stream) {
          mbarrier_wait(k, empty(barrier), cursor.parity);
          ptx::mbarrier_arrive_expecting(k, full(barrier), bytes_of_arrival(arrival_of_[stream]));
        }
        const auto copy = [&](const std::optional<Value>& policy) {
          copy_by_tma(k, tile.kgen_store(), map_of(stream, source), maps_ + static_cast<int>(stream) * map_words,
                      full(barrier), policy);
        };
        k.if_(are_streamed_.at(stream), [&] { copy(ptx::evict_first(k)); }).else_([&] { copy({}); });
      });
    } else if (stream == arrival.first_stream) {
      mbarrier_wait(k, full(barrier), cursor.parity);
      arrival.awaited_by = open_block(k).back();
    }
    return tile;
  }

 private:
  /// Whose part of a job is being recorded.
  enum class Part { consumer, producer, other_team };

  /// Streams that share their barriers.
  struct Arrival {
    std::size_t first_stream;
    int loop;
    int first_barrier;
    Symbols tiles = {};
    const Stmt* awaited_by = nullptr;
  };

  /// Where the streams of a loop, or those outside all loops, are in their rings.
  struct Cursor {
    Cursor(Builder& k, int count)
        : stage(k.var("next_stage", k.literal(i32, 0))), parity(k.var("parity", k.literal(i32, 0))), stages(count) {}

    Var stage;
    Var parity;
    int stages;
  };

  [[nodiscard]] Value bytes_of_arrival(std::size_t number) const {
    Values bytes{k.literal(i32, 0)};
    for (std::size_t i = 0; i < streams_.size(); ++i) {
      if (arrival_of_[i] != number) continue;
      const TensorMap map = map_of(i, streams_[i].source);
      bytes.push_back(bytes.back() + map.lines * (map.box.boxes() * map.box.line_bytes()));
    }
    return bytes.back();
  }

  /// A map takes a microsecond to reach TMA, which a short kernel feels. So each has a consumer warp of its own, and
  /// the producer meanwhile works out its first request.
  void set_up(const Value& warp) const {
    const Bind start = Bind::immediate(4);  // the consumers and their turns have the lower barriers
    const int all = consumers() + isa_.producer_items(consumers());
    const int team_warps = items_ / 32;
    const int count = static_cast<int>(streams_.size());
    const Pointer drafts = k.local_tile("map_drafts", u32, count * map_words, {}, Align{128});
    const Value lane = k.local_id(0) & 31;
    k.if_(warp < consumers() / 32, [&] {
       ptx::require_byte_strides(k, "TMA");
       for (int m = 0; m < count; ++m) {
         k.if_(warp == m % team_warps,
               [&] { publish_map(k, maps_ + m * map_words, drafts + m * map_words, map_of(m, streams_[m].source)); });
       }
       ptx::meet_at(k, start, all);
       for (int first = 0; first < barrier_count_; first += 32)
         ptx::mbarrier_arrive_if(k, warp < team_warps && lane < barrier_count_ - first, empty(lane + first));
     }).else_([&] {
      k.if_(k.local_id(0) == consumers(), [&] {
        k.unroll("_b", barrier_count_, [&](Value b) {
          ptx::mbarrier_init(k, full(b), 1);
          ptx::mbarrier_init(k, empty(b), team_warps);
        });
        ptx::fence_async_proxy(k);
      });
      ptx::sync_warp(k);
      ptx::arrive_at(k, start, all);
    });
  }

  [[nodiscard]] int consumers() const { return has_teams_ ? 2 * items_ : items_; }

  [[nodiscard]] Value full(const Value& number) const { return barriers_.value() + number * 8; }
  [[nodiscard]] Value empty(const Value& number) const { return full(number) + barrier_count_ * 8; }

  void acting_as(Part part, Body body) {
    part_ = part;
    body();
    part_ = Part::consumer;
  }

  void consume(const Value& number, LoopBody job) {
    log_.block = &open_block(k);
    job(number);
    Waits(k, log_, held_stages(-1, {}), loops_).place_all();
    advance(-1);
  }

  void consume_every_other(const Jobs& jobs, const Value& team, LoopBody job) {
    const Var is_others = k.var("is_others", team);
    for_each_job(jobs, [&](Value number) {
      k.if_(is_others == 0, [&] { consume(number, job); }).else_([&] {
        acting_as(Part::other_team, [&] { produce(-1, [&] { job(number); }); });
      });
      is_others ^= 1;
    });
  }

  void consume_turns(const PipelinedLoop& loop) {
    const int number = static_cast<int>(loop.number);
    const Var turn = k.var("turn", k.literal(i32, 0));
    std::optional<Waits> waits;
    bool has_ended = false;
    const auto has_previous = [&] { return has_ended ? k.literal(boolean, true) : turn > 0; };
    const auto body = [&] {
      log_.block = &open_block(k);
      log_.turn = symbol_of(turn);
      loop.turn(k.let("now", turn));
      waits.emplace(k, log_, held_stages(number, has_previous))
          .place_in_loop(turns_ && !has_teams_ ? &*turns_ : nullptr);
      advance(number);
      turn += 1;
    };
    k.do_while(body, [&] { return turn < loop.count; }).unroll_by(1);
    has_ended = true;
    if (waits.value().begins_with_turn()) {
      turns_.value().take();
      Block& block = open_block(k);
      std::swap(block[block.size() - 2], block.back());
    }
    if (has_teams_) turns_.value().pass();
    waits.value().finish_loop();
  }

  void produce(int loop, Body body) {
    only_requests([&] {
      k.unchecked(Check::barrier, body);  // the consumers' calls are cut out again
      request([&] { advance(loop); });
    });
  }

  void advance(int loop) const {
    const auto found = cursors_.find(loop);
    if (found == cursors_.end()) return;
    const Cursor& cursor = found->second;
    cursor.stage += 1;
    k.if_(cursor.stage == cursor.stages, [&] {
      cursor.stage = 0;
      cursor.parity ^= 1;
    });
  }

  void skip(int loop, const Value& turns) const {
    const Cursor& cursor = cursors_.at(loop);
    const Value passed = k.let("passed", cursor.stage + turns);
    cursor.stage = passed % cursor.stages;
    cursor.parity ^= passed / cursor.stages & 1;
  }

  [[nodiscard]] std::vector<HeldStage> held_stages(int loop, const std::function<Value()>& has_previous) const {
    std::vector<HeldStage> held;
    for (const Arrival& arrival : arrivals_) {
      if (arrival.loop != loop) continue;
      const auto release = [this, &arrival, has_previous](bool is_previous) {
        const Cursor& cursor = cursors_.at(arrival.loop);
        const Value is_first_lane = (k.local_id(0) & 31) == 0;
        const Value stage =
            is_previous ? select(cursor.stage == 0, cursor.stages, cursor.stage) - 1 : Value(cursor.stage);
        ptx::mbarrier_arrive_if(k, is_previous ? has_previous() && is_first_lane : is_first_lane,
                                empty(arrival.first_barrier + stage));
      };
      held.push_back({arrival.awaited_by, arrival.tiles, release});
    }
    return held;
  }

  void keep_barriers_to_consumers(const Block& block) const {
    for (Stmt* stmt : block) {
      for_each_expression(stmt->operands, [&](const Expr& expr) {
        if (expr.op == Opcode::call && state_of(*expr.callee).barrier_at > 0)
          refuse(stmt->where, {"the producer's warps never reach the barrier in '", expr.callee->name,
                               "': put it in the job itself"});
      });
      if (stmt->action == Action::barrier) {
        if (has_teams_) refuse(stmt->where, {"teams that take turns at jobs cannot meet at a barrier"});
        stmt->action = Action::assembly;
        stmt->text = consumers_barrier(items_);
        stmt->clobbers_memory = true;
      }
      keep_barriers_to_consumers(stmt->body);
      keep_barriers_to_consumers(stmt->otherwise);
    }
  }

  Pointer maps_;
  bool has_teams_;
  bool takes_turns_;
  std::optional<Turns> turns_;
  std::deque<Arrival> arrivals_;
  std::vector<std::size_t> arrival_of_;
  int barrier_count_ = 0;
  std::map<int, Cursor> cursors_;
  std::optional<Value> barriers_;
  Values addresses_;
  Values are_streamed_;
  ProductLog log_;
  std::set<const Stmt*> loops_;
  Part part_ = Part::consumer;
};

}  // namespace kgen::detail::tiles
