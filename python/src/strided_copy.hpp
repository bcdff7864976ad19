// Copies any view to any other of its shape.
#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "kgen/kgen.hpp"
#include "kgen/opencl.hpp"
#include "python/src/view.hpp"

namespace kgen::python {

/// Axis 0 is the innermost. A work-group takes a tile of it that is 2^shift wide, and as many rows as fill the group.
inline Program strided_copy(Type unit, std::size_t rank, int group) {
  Program program;
  Builder& k = program.kernel("StridedCopy", WorkGroup{group});
  const Pointer to = k.output("to", unit);
  const Pointer from = k.input("from", unit);
  const Value to_offset = k.scalar("to_offset", i64);
  const Value from_offset = k.scalar("from_offset", i64);
  const Value rows = k.scalar("rows", i64);
  const Value tiles = k.scalar("tiles_a_row", i64);
  const Value shift = k.scalar("shift", i32);
  struct Steps {
    Value size;
    Value to;
    Value from;
  };
  std::vector<Steps> axes;
  for (std::size_t i = 0; i < rank; ++i) {
    const std::string n = std::to_string(i);
    axes.push_back({k.scalar("size" + n, i64), k.scalar("to_step" + n, i64), k.scalar("from_step" + n, i64)});
  }

  const Value item = k.let("item", k.local_id(0));
  const Value tile = k.let("tile", k.group_id(0, i64));
  const Value column = k.let("column", (tile % tiles << shift) + (item & ((1 << shift) - 1)));
  Var row = k.var("row", tile / tiles * (group >> shift) + (item >> shift));
  k.if_(column < axes[0].size && row < rows, [&] {
    Var to_index = k.var("to_index", to_offset + column * axes[0].to);
    Var from_index = k.var("from_index", from_offset + column * axes[0].from);
    for (std::size_t i = 1; i < rank; ++i) {
      const bool is_last = i + 1 == rank;
      const Value index = k.let("index" + std::to_string(i), is_last ? Value(row) : row % axes[i].size);
      to_index += index * axes[i].to;
      from_index += index * axes[i].from;
      if (!is_last) row /= axes[i].size;
    }
    to[to_index] = from[from_index];
  });
  return program;
}

class Copier {
 public:
  /// The views are not empty, and share no byte.
  cl::Event operator()(cl_command_queue queue, const DeviceInfo& device, const View& from, const View& to,
                       const std::vector<cl::Event>& wait_for) {
    // An element's bytes are one more axis, which moves in the widest units that all else is a multiple of.
    Walk both = walk(to, from, Order::of_memory);
    both.axes.push_back({to.item(), {1, 1, 0}});
    std::vector<Axis> axes = merged(both.axes);
    Index bits = 16 | axes.back().size | both.offsets[0] | both.offsets[1] | to.span.start | from.span.start;
    for (std::size_t i = 0; i + 1 < axes.size(); ++i) bits |= axes[i].strides[0] | axes[i].strides[1];
    const Index unit = bits & -bits;
    axes.back() = {axes.back().size / unit, {unit, unit, 0}};
    if (axes.size() > 1 && axes.back().size == 1) axes.pop_back();

    int group = 128;
    while (static_cast<std::size_t>(group) > device.max_work_group_size) group /= 2;
    int shift = 0;
    while (1 << shift < std::min<Index>(axes.back().size, group)) ++shift;
    const Index rows = to.size() * to.item() / unit / axes.back().size;
    const Index tiles = (axes.back().size - 1) / (1 << shift) + 1;
    const Index groups = tiles * ((rows - 1) / (group >> shift) + 1);

    std::vector<LaunchArgument> arguments{to.buffer, from.buffer, both.offsets[0] / unit, both.offsets[1] / unit, rows,
                                          tiles,     shift};
    for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis)
      arguments.insert(arguments.end(), {axis->size, axis->strides[0] / unit, axis->strides[1] / unit});
    return kernel(queue, device, unit, axes.size(), group)(queue, arguments, Grid(groups * group), wait_for);
  }

 private:
  const Launcher& kernel(cl_command_queue queue, const DeviceInfo& device, Index unit, std::size_t rank, int group) {
    const std::lock_guard lock(mutex_);
    auto found = kernels_.find({unit, rank});
    if (found == kernels_.end()) {
      const Type type = unit == 1 ? u8 : unit == 2 ? u16 : u32.vector(static_cast<int>(unit / 4));
      const Module module(queue, generate(strided_copy(type, rank, group), device.target()));
      found = kernels_.emplace(std::pair(unit, rank), module.kernel()).first;
    }
    return found->second;
  }

  std::mutex mutex_;
  std::map<std::pair<Index, std::size_t>, Launcher> kernels_;
};

}  // namespace kgen::python
