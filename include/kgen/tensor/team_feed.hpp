// Staged copies by the work-items that multiply: with cp.async, or with plain loads and stores.
#pragma once

#include "kgen/tensor/feed.hpp"

namespace kgen::detail::tensor {

/// While one stage is multiplied, the others fill. One barrier a step both opens a stage and frees the one before.
class TeamFeed : public Feed {
 public:
  using Feed::Feed;

  void run(const Value& jobs, Locate locate, Work work) override { for_each_job(jobs, locate, work); }

  void for_each_stage(const TileJob& job, StageBody body) override {
    Builder& k = team.k;
    k.for_("ahead", 0, stages - 1, [&](Value step) { fill(job, step); }).unroll_by(1);
    for_each_step(job, [&](Value step) {
      if (!team.is_portable()) ptx::cp_async_wait(k, stages - 2);
      k.barrier();
      fill(job, k.let("ahead", step + (stages - 1)));
      body(k.let("stage", step % stages));
    });
    k.barrier();
  }

 private:
  void fill(const TileJob& job, const Value& step) const {
    team.k.if_(step < job.steps, [&] {
      for (const Stream& stream : streams) copy_tile(stream, job, step);
    });
    if (!team.is_portable()) ptx::cp_async_commit(team.k);
  }

  void copy_tile(const Stream& stream, const TileJob& job, const Value& step) const {
    constexpr int chunks_in_line = 8;
    Builder& k = team.k;
    const GlobalFactor& source = stream.source;
    const SwizzledTile tile = stream.ring.stage(step % stages);
    const std::array<Value, 2> origin = stream.origin(job, step);
    const std::array<Value, 2> size = stream.in_memory_order(source.extent, source.depth);
    const Pointer matrix = source.data + k.literal(i64, job.batch_index) * source.stride;
    const int length = tile.line_length();
    const int lines_at_once = team.size() / chunks_in_line;
    const Value position = (k.local_id(0) & (chunks_in_line - 1)) * team.chunk();
    const auto copy = [&](Value pass) {
      const Value line = k.let("line", pass * lines_at_once + (k.local_id(0) >> 3));
      const Value inner =
          k.let("inner", origin[0] + position + (tile.transposed() ? line & -length : k.literal(i32, 0)));
      const Value outer = k.let("outer", origin[1] + (tile.transposed() ? line & (length - 1) : line));
      const Value started = job.first_depth.known() >= 0 || (tile.transposed() ? outer : inner) >= 0;
      const Value present =
          k.let("present", select(started && outer < size[1], min(max(size[0] - inner, 0), team.chunk()), 0));
      const Pointer from = k.let("from", matrix + select(present > 0, convert(outer, i64) * source.ld + inner, 0));
      copy_chunk(k.let("to", tile.memory + tile.offset_in_line(line, position)), from, present);
    };
    const int passes = tile.lines() / lines_at_once;
    if (team.is_portable()) return k.for_("pass", 0, passes, copy).unroll_by(1);
    k.unroll("_p", passes, copy);
  }

  void copy_chunk(const Pointer& to, const Pointer& from, const Value& present) const {
    Builder& k = team.k;
    const Type type = team.product.type;
    if (!team.is_portable()) return ptx::cp_async(k, to, from, present * static_cast<int>(type.bytes()));
    const Type bits = type.bytes() == 2 ? u16 : type;
    k.for_("e", 0, team.chunk(), [&](Value e) { to.as(bits)[e] = select(e < present, from.as(bits)[e], 0); });
  }
};

}  // namespace kgen::detail::tensor
