// How the work-items of a tile pass values to one another: by shuffles, or through one buffer that a kernel reuses.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "kgen/tile/emit.hpp"
#include "kgen/tile/layout.hpp"

namespace kgen::detail::tiles {

/// Local memory for the whole kernel, which grows to the most bytes that are asked for under this mark.
inline Pointer kernel_buffer(Builder& k, const char* name, std::string_view mark, std::int64_t bytes) {
  const Recorder& recorder = recorder_of(k);
  const Location where = recorder.function().where;
  Block& tiles = recorder.function().tiles;
  Stmt* const* found = std::find_if(tiles.begin(), tiles.end(), [&](const Stmt* each) { return each->text == mark; });
  if (found == tiles.end()) {
    Block unused;
    recorder.nest(unused, where, [&] { k.local_tile(name, u32, 1, {}, Align{16}); });
    found = &tiles.back();
    tiles.back()->text = mark;
    Scope*& scope = state_of(*tiles.back()->symbol).scope;
    while (scope->outer != nullptr) scope = scope->outer;
  }
  Stmt& declaration = **found;
  std::int64_t& words = declaration.symbol->shape[0];
  words = std::max(words, (bytes + 3) / 4);
  declaration.operands[0] = recorder.storage().literal(i32, words, where);
  return Pointer(recorder.storage().refer_to(*declaration.symbol));
}

/// Room in local memory. Its user ends with a barrier, which frees it for the next.
inline Pointer exchange_buffer(Builder& k, Type type, int count) {
  return kernel_buffer(k, "exchange", "the tiles' exchange buffer", count * bytes_of(type)).as(type);
}

/// Calls `use(r, value)` with each 32-bit register of the lane whose number differs from this one's by `mask`.
inline void shuffle_xor(Builder& k, const TileLayout& layout, const Pointer& registers, int mask,
                        Callback<void(Value r, Value value)> use) {
  const Isa& isa = layout.isa;
  const int count = static_cast<int>(registers.shape()[0]);
  const Value lane = k.local_id(0) & (isa.lanes - 1);
  if (!isa.is_emulated) {
    return k.unroll("_r", count, [&](Value r) {
      const Var word = k.var("word", bit_cast(registers[r], i32));
      emit_instruction(k, isa, isa.shuffle_xor, {Bind::in_out(word), Bind::immediate(mask), Bind::in(lane)});
      use(r, bit_cast(word, registers.type()));
    });
  }
  const Pointer posted = exchange_buffer(k, registers.type(), count * layout.item_count()).view({1, count});
  k.unroll("_r", count, [&](Value r) { posted(r, k.local_id(0)) = registers[r]; });
  k.barrier();
  k.unroll("_r", count, [&](Value r) { use(r, posted(r, k.local_id(0) - lane + ((lane ^ mask) & (isa.lanes - 1)))); });
  k.barrier();
}

}  // namespace kgen::detail::tiles
