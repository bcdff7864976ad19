// Ping-pong: two warpgroups take turns at the tensor cores, so that one multiplies while the other does the rest.
#pragma once

#include "kgen/tile/instructions/ptx.hpp"

namespace kgen {

/// What two warpgroups take turns at. It has no effect on rows without TMA.
enum class PingPong {
  none,
  products,  // they share a tile, as a TiledMma with `down` of 2 has them do
  jobs,      // each is a team with a tile of its own, and the group has twice the TiledMma's work-items
};

namespace detail::tiles {

/// Each warpgroup waits at a named barrier of its own, at which the other arrives. The first has the first turn.
class Turns {
 public:
  Turns(Builder& k, const Value& warp) : k_(k), own_(k.let("own_barrier", 2 + (warp >> 2))) {
    k.if_(own_ == 3, [&] { pass(); });
  }

  void take() const { ptx::meet_at(k_, Bind::in(own_), 256); }
  void pass() const { ptx::arrive_at(k_, Bind::in(own_ ^ 1), 256); }

 private:
  Builder& k_;
  Value own_;
};

}  // namespace detail::tiles
}  // namespace kgen
