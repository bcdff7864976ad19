// Hopper's tensor memory accelerator: its tensor maps, its copies, and the barriers that they complete on.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kgen/tile/instructions/ptx.hpp"
#include "kgen/tile/runs.hpp"

namespace kgen::detail::tiles {

inline constexpr int map_words = 32;

/// A barrier among the first `count` work-items. They may have written what wgmma reads next.
inline std::string consumers_barrier(int count) {
  return cat({ptx::proxy_fence, " bar.sync 1, ", std::to_string(count), ";"});
}

/// Waits for the phase of this parity to end. The wait is bounded, so that a mistake cannot hang the GPU.
inline void mbarrier_wait(Builder& k, const Value& barrier, const Value& parity) {
  ptx::ordered(k,
               "{.reg .pred p; .reg .u32 n; mov.u32 n, 0; again: mbarrier.try_wait.parity.shared::cta.b64 p, [$0], $1; "
               "@p bra done; add.u32 n, n, 1; setp.lt.u32 p, n, 0x1000000; @p bra again; trap; done:}",
               {Bind::in(barrier), Bind::in(parity)});
}

/// A tensor and a box of it, as a map holds them: the contiguous axis first.
struct TensorMap {
  TensorMap(const TensorTile& source, const Arrangement& arrangement, const Value& box_lines, Location where)
      : data(source.tensor().data()), box(arrangement), lines(box_lines) {
    const Tensor& tensor = source.tensor();
    if (tensor.alignment() < 16 || box.line_bytes() % 16 != 0 || box.line > 256 || box.lines > 256) {
      refuse(where,
             {"TMA copies from a Tensor that is aligned to 16 bytes, up to 256 lines at a time. A line is a multiple ",
              "of 32 bytes, or else a multiple of 16 with up to 256 elements"});
    }
    for (const Dim dim : {source.contiguous(), other(source.contiguous())})
      add(source.size(dim), source.stride(dim), source.origin(dim));
    for (std::size_t axis = tensor.fixed().size(); axis-- > 0;)
      add(tensor.sizes()[axis], tensor.strides()[axis], tensor.fixed()[axis]);
  }

  /// TMA's code: lines of 32, 64 and 128 bytes are 1, 2 and 3.
  [[nodiscard]] int swizzle() const { return box.is_swizzled ? __builtin_ctz(box.line_bytes() / 16) : 0; }

  Pointer data;
  Arrangement box;
  /// Those of the box that a copy fills.
  Value lines;
  Values sizes;
  Values strides;
  Values origin;

 private:
  void add(const Value& size, const Value& stride, const Value& first) {
    sizes.push_back(size);
    strides.push_back(stride);
    origin.push_back(first);
  }
};

/// One work-item fills in a map that lies in local memory, and is all zeros.
inline void draft_map(Builder& k, const Pointer& draft, const TensorMap& map) {
  using ptx::MapField;
  const auto set = [&](MapField field, const Bind& value, int axis = 0) {
    ptx::tensormap_replace(k, draft, field, value, axis);
  };
  const int rank = static_cast<int>(map.sizes.size());
  set(MapField::address, Bind::in(map.data));
  set(MapField::rank, Bind::immediate(rank - 1));
  set(MapField::element, Bind::immediate(map.box.bytes / 2));  // the codes of u8, u16, u32 and u64
  set(MapField::swizzle, Bind::immediate(map.swizzle()));
  for (int axis = 0; axis < rank; ++axis) {
    set(MapField::size, Bind::in(map.sizes[axis]), axis);
    set(MapField::box, axis == 1 ? Bind::in(map.lines) : Bind::immediate(axis == 0 ? map.box.line : 1), axis);
    set(MapField::step, Bind::immediate(1), axis);
    if (axis == 0) continue;
    set(MapField::stride, Bind::in(map.strides[axis] * map.box.bytes), axis - 1);
  }
  // A map has no room for the low bits of a stride, so the copies would read other elements.
  for (int axis = 1; axis < rank; ++axis) k.if_(map.strides[axis] * map.box.bytes % 16 != 0, [&] { ptx::trap(k); });
}

/// One warp writes a map to global memory. Each group writes its own, so no host code needs a buffer's address.
inline void publish_map(Builder& k, const Pointer& published, const Pointer& draft, const TensorMap& map) {
  const Value lane = k.local_id(0) & 31;
  draft[lane] = 0;
  ptx::sync_warp(k);
  k.if_(lane == 0, [&] { draft_map(k, draft, map); });
  ptx::sync_warp(k);
  ptx::tensormap_publish(k, published, draft);
  ptx::tensormap_acquire(k, published);
  // The acquire is asynchronous, and the assembler does not wait for it.
  ptx::bulk_commit(k);
  ptx::bulk_wait(k);
  ptx::sync_warp(k);
}

/// Whether the cache had better not keep a tensor: the launch reads it once, and it could not stay whole for another.
inline Value is_streamed(Builder& k, const Tensor& tensor) {
  if (!tensor.is_read_once()) return k.literal(boolean, false);
  constexpr float cache_bytes = 50 << 20;
  Values bytes{k.literal(f32, tensor.type().bytes())};
  for (const Value& size : tensor.sizes()) bytes.push_back(bytes.back() * convert(size, f32));
  return k.let("is_streamed", *tensor.is_read_once() && bytes.back() > cache_bytes);
}

/// Calls `copy_box(offset, origin)` for each box of a tile, with its first element in local memory and in the tensor.
inline void for_each_box(Builder& k, const LocalStore& to, const TensorMap& map,
                         Callback<void(Value, const Values&)> copy_box) {
  k.unroll("_box", map.box.boxes(), [&](Value box) {
    Values origin{map.origin[0] + box * map.box.line};
    for (std::size_t axis = 1; axis < map.origin.size(); ++axis) origin.push_back(map.origin[axis]);
    copy_box(to.start + box * (map.box.line * map.box.lines), origin);
  });
}

/// Having no `policy` for the cache is not evict_normal, under which a product takes up to two fifths longer.
inline void copy_by_tma(Builder& k, const LocalStore& to, const TensorMap& map, const Pointer& published,
                        const Value& barrier, const std::optional<Value>& policy) {
  for_each_box(k, to, map, [&](Value offset, const Values& origin) {
    std::vector<Bind> operands{Bind::out(to.memory + offset), Bind::in(published), Bind::in(barrier)};
    for (const Value& index : origin) operands.push_back(Bind::in(index));
    if (policy) operands.push_back(Bind::in(*policy));
    k.assembly(
        cat({"cp.async.bulk.tensor.", std::to_string(origin.size()),
             "d.shared::cluster.global.mbarrier::complete_tx::bytes", policy ? ".L2::cache_hint" : "", " [$0], [$1, ",
             ptx::list(3, origin.size()), "], [$2]", policy ? ", $" + std::to_string(operands.size() - 1) : "", ";"}),
        operands);
  });
}

/// What those copies do, by the PTX manual's rules: a box is written densely, and its addresses are then swizzled.
inline void emulate_tma(Builder& k, const LocalStore& to, const TensorMap& map) {
  const Type bits = unsigned_twin(map.data.type());
  for_each_box(k, to, map, [&](Value offset, const Values& origin) {
    k.for_("e", k.local_id(0), map.box.line * map.lines, to.items, [&](Value e) {
       const Var index = k.var("index", i64, 0);
       const Var is_inside = k.var("is_inside", boolean, true);
       for (std::size_t axis = 0; axis < origin.size(); ++axis) {
         const Value at = axis == 0   ? origin[0] + e % map.box.line
                          : axis == 1 ? origin[1] + e / map.box.line
                                      : origin[axis];
         index += at * map.strides[axis];
         is_inside = is_inside && at >= 0 && at < map.sizes[axis];
       }
       const Value address = k.let("address", (offset + e) * map.box.bytes);
       const Value swizzled = address ^ (address >> 7 & ((1 << map.swizzle()) - 1)) << 4;
       to.memory.as(bits)[swizzled / map.box.bytes] = select(is_inside, map.data.as(bits)[index], 0);
     }).unroll_by(1);
  });
}

}  // namespace kgen::detail::tiles
