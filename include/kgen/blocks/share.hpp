// How a row of things is dealt out to work-items.
#pragma once

#include "kgen/kgen.hpp"

namespace kgen {

///   runs          0 0 0 1 1 1 2 2 2    suits a CPU
///   interleaved   0 1 2 0 1 2 0 1 2    suits a GPU: neighbours touch neighbouring addresses at the same time
enum class Deal { runs, interleaved };

/// The part of work-item number `item`, when each of `items` takes `each` things.
struct Share {
  Value item;
  Value items;
  Value each;
  Deal deal = Deal::interleaved;

  /// The position in the row of this work-item's w-th thing.
  Value operator()(const Operand& w) const { return deal == Deal::runs ? item * each + w : item + w * items; }
};

}  // namespace kgen
