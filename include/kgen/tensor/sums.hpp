// Where the sums of a tile lie. Every instruction set shares the layout of mma.sync and wgmma.
#pragma once

#include "kgen/tensor/product.hpp"

namespace kgen::detail::tensor {

/// From each block of rows, a lane has two rows that are 8 apart, and in them a pair of neighbours from every 8
/// columns.
struct Sums {
  Sums(const Team& owners, Name name)
      : team(owners),
        registers(team.k.registers(name, team.product.type.arithmetic(), {row_blocks(), pairs(), 4}, 0)) {}

  Team team;
  Pointer registers;

  [[nodiscard]] int row_blocks() const { return team.blocks(Factor::left); }
  [[nodiscard]] int pairs() const { return 2 * team.blocks(Factor::right); }
  [[nodiscard]] Value row_of(const Value& i, const Value& lower) const {
    return team.block_start(Factor::left, i) + lower * 8 + team.quad();
  }
  [[nodiscard]] Value column_of(const Value& j) const {
    return team.block_start(Factor::right, 0) + j * 8 + team.lane_in_quad() * 2;
  }
  [[nodiscard]] Value pair(const Value& i, const Value& j, const Value& lower) const {
    return make_vector({registers(i, j, lower * 2), registers(i, j, lower * 2 + 1)});
  }
  void for_each(Callback<void(Value i, Value j, Value r)> body) const {
    team.k.unroll({"_i", row_blocks()}, {"_j", pairs()}, {"_r", 4}, body);
  }
};

}  // namespace kgen::detail::tensor
