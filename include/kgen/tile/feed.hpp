// What the ways of filling a pipeline's stages have in common.
//
// A job's description runs several times. A survey finds its loads. A feed then records it once for the consumers, and
// again wherever tiles are requested, where it keeps only the requests and the lets that they need.
#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kgen/tile/instructions/tma.hpp"
#include "kgen/tile/local_tile.hpp"
#include "kgen/tile/statements.hpp"

namespace kgen {

/// What a loaded tile holds in the lines past a tensor's last. If they are `unused`, the tile must not start before the
/// first line, and they may hold anything.
enum class SpareLines { zeros, unused };

}  // namespace kgen

namespace kgen::detail::tiles {

/// One call of `load`, as the survey saw it.
struct Stream {
  Name name;
  TensorTile source;
  /// The `for_` that it is in, or -1.
  int loop;
  /// Nothing but lets lies between it and the load before, so they can arrive together.
  bool joins_previous;
  SpareLines spare_lines;
};

/// One call of `for_`. `turns` runs its body.
struct PipelinedLoop {
  std::size_t number;
  Value count;
  Callback<void(Value turn)> turn;
};

/// The groups take the jobs in turn, `in_a_row` at a time. Without that, each job has a group of its own.
struct Jobs {
  Value count;
  std::optional<Value> in_a_row;
};

class Feed {
 public:
  Feed(Builder& builder, const TiledMma& mma, int stages, const std::deque<Stream>& streams)
      : k(builder), isa_(mma.instruction().isa), items_(mma.work_items()), stages_(stages), streams_(streams) {
    for (const Stream& stream : streams) {
      const int elements = arrangement_of(stream.source).stage_elements() * (stream.loop < 0 ? 1 : stages);
      rings_.push_back(declare_local(k, stream.name, stream.source.type(), elements, isa_));
    }
  }
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  virtual ~Feed() = default;

  virtual void run(const Jobs& jobs, LoopBody job) = 0;
  virtual void for_(const PipelinedLoop& loop) = 0;
  virtual LocalTile load(std::size_t stream, const TensorTile& source) = 0;

 protected:
  [[nodiscard]] Arrangement arrangement_of(const TensorTile& source) const {
    return {source.type(), source.shape(), source.contiguous(), isa_};
  }

  /// TMA takes longer over a line of zeros than over one that it reads, so a box is no higher than it must be.
  [[nodiscard]] TensorMap map_of(std::size_t stream, const TensorTile& source) const {
    const Arrangement box = arrangement_of(source);
    const Value lines = streams_[stream].spare_lines == SpareLines::zeros
                            ? k.literal(i32, box.lines)
                            : clamp(source.size(other(source.contiguous())), 1, box.lines);
    return {source, box, lines, streams_[stream].name.where()};
  }

  [[nodiscard]] LocalTile stage_of(std::size_t stream, const Operand& stage, ProductLog* log = nullptr,
                                   const std::optional<Value>& address = std::nullopt) const {
    const TensorTile& source = streams_[stream].source;
    const Arrangement arrangement = arrangement_of(source);
    return {
        {rings_[stream], k.literal(i32, stage) * arrangement.stage_elements(), arrangement, isa_, items_, log, address},
        source.contiguous(),
        source.shape()};
  }

  void for_each_job(const Jobs& jobs, LoopBody job) const {
    if (!jobs.in_a_row) return void(k.if_(k.group_id(0) < jobs.count, [&] { job(k.let("job", k.group_id(0))); }));
    const Value& run = *jobs.in_a_row;
    if (run.known() == 1) return k.for_("job", k.group_id(0), jobs.count, k.group_count(0), job).unroll_by(1);
    k.for_("first_job", k.group_id(0) * run, jobs.count, k.group_count(0) * run, [&](Value first) {
       k.for_("job", first, k.let("last", min(first + run, jobs.count)), job).unroll_by(1);
     }).unroll_by(1);
  }

  /// Records `body`, and keeps only what it recorded inside `request`. Call it as the whole of a scope.
  void only_requests(Body body) {
    Block& tiles = recorder_of(k).function().tiles;
    const Block declared = tiles;
    body();
    slice(open_block(k), requests_);
    tiles = declared;
  }

  void request(Body body) {
    const std::uint64_t before = recorder_of(k).storage().tick();
    body();
    for (const Stmt* stmt : open_block(k)) {
      if (stmt->serial > before && !is_let(*stmt)) requests_.insert(stmt);
    }
  }

  Builder& k;
  const Isa isa_;
  const int items_;
  const int stages_;
  const std::deque<Stream>& streams_;
  std::vector<Pointer> rings_;

 private:
  std::set<const Stmt*> requests_;
};

}  // namespace kgen::detail::tiles
