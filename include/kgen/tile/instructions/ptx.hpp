// PTX that knows nothing of a tile's layout: a function for each instruction.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kgen/backends/ptx/deferred.hpp"
#include "kgen/kgen.hpp"

namespace kgen::detail::ptx {

using Binds = std::vector<Bind>;

/// `{$first, ...}`, for `count` operands.
inline std::string list(std::size_t first, std::size_t count) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < count; ++i) names.push_back("$" + std::to_string(first + i));
  return cat({"{", joined(names), "}"});
}

inline void ordered(Builder& k, std::string_view instruction, const Binds& operands = {}) {
  k.assembly(instruction, operands, Clobber::memory);
}

// Warps.

inline void trap(Builder& k) { k.assembly("trap;"); }
inline void sync_warp(Builder& k) { ordered(k, "bar.warp.sync 0xffffffff;"); }

/// Lane 0's value. The assembler then knows it to be the same in all lanes, and can keep it in a uniform register.
inline Value uniform(Builder& k, Name name, const Value& value) {
  const Var result = k.var(name, i32);
  k.assembly("shfl.sync.idx.b32 $0, $1, 0, 31, 0xffffffff;", {Bind::out(result), Bind::in(value)});
  return result;
}

/// The address of local memory. The shuffle keeps compilers from working it out again in every turn of a loop.
inline Value shared_address(Builder& k, Name name, const Pointer& memory) {
  const Var address = k.var("address", i32);
  k.assembly("mov.u32 $0, $1;", {Bind::out(address), Bind::in(memory)});
  return uniform(k, name, address);
}

/// True in one lane of the warp. The assembler then knows that a copy by TMA is issued once.
inline Value elect_one(Builder& k) {
  const Var elected = k.var("elected", i32);
  k.assembly("{.reg .pred p; elect.sync _|p, 0xffffffff; selp.s32 $0, 1, 0, p;}", {Bind::out(elected)});
  return elected != 0;
}

inline void release_registers(Builder& k, int keep) {
  k.assembly(deferred("setmaxnreg.dec.sync.aligned.u32 $0;"), {Bind::immediate(keep)});
}
inline void claim_registers(Builder& k, int count) {
  k.assembly(deferred("setmaxnreg.inc.sync.aligned.u32 $0;"), {Bind::immediate(count)});
}

// Named barriers, which `count` work-items reach. Only those that meet there wait.

inline void meet_at(Builder& k, const Bind& barrier, int count) {
  ordered(k, "bar.sync $0, $1;", {barrier, Bind::immediate(count)});
}
inline void arrive_at(Builder& k, const Bind& barrier, int count) {
  ordered(k, "bar.arrive $0, $1;", {barrier, Bind::immediate(count)});
}

// Waiting for wgmma and cp.async.

inline void wgmma_fence(Builder& k) { ordered(k, deferred("wgmma.fence.sync.aligned;")); }
inline void wgmma_commit(Builder& k) { ordered(k, deferred("wgmma.commit_group.sync.aligned;")); }
/// Until at most `pending` groups are unfinished. Naming the `sums` keeps the compiler from reading them earlier.
inline void wgmma_wait(Builder& k, int pending, const Binds& sums = {}) {
  ordered(k, deferred(cat({"wgmma.wait_group.sync.aligned ", std::to_string(pending), ";"})), sums);
}

inline void cp_async_commit(Builder& k) { ordered(k, "cp.async.commit_group;"); }
inline void cp_async_wait(Builder& k, int pending) {
  ordered(k, "cp.async.wait_group $0;", {Bind::immediate(pending)});
}

// Barriers in local memory, by their `shared_address`.

inline void mbarrier_init(Builder& k, const Value& barrier, int arrivals) {
  ordered(k, "mbarrier.init.shared::cta.b64 [$0], $1;", {Bind::in(barrier), Bind::immediate(arrivals)});
}
/// With no branch, at which ptxas might serialise the products that are running.
inline void mbarrier_arrive_if(Builder& k, const Value& condition, const Value& barrier) {
  ordered(k, "{.reg .pred p; setp.ne.s32 p, $1, 0; @p mbarrier.arrive.shared::cta.b64 _, [$0];}",
          {Bind::in(barrier), Bind::in(select(condition, 1, 0))});
}
inline void mbarrier_arrive_expecting(Builder& k, const Value& barrier, const Value& bytes) {
  ordered(k, "mbarrier.arrive.expect_tx.shared::cta.b64 _, [$0], $1;", {Bind::in(barrier), Bind::in(bytes)});
}

/// Orders ordinary accesses to local memory with those of wgmma and of tensor-map copies.
inline constexpr const char* proxy_fence = "fence.proxy.async.shared::cta;";
inline void fence_async_proxy(Builder& k) { ordered(k, proxy_fence); }

// Copies by tensor map: 128 bytes that describe a matrix to the copy engine.

enum class MapField { address, rank, element, swizzle, size, stride, box, step };

/// Older assemblers take a map's strides in units of 16 bytes. A Module checks the driver, and this any CUDA compiler.
inline void require_byte_strides(Builder& k, std::string_view feature) {
  k.raw(
      cat({"#if !defined(__OPENCL_VERSION__) && defined(__CUDACC_VER_MAJOR__)\n"
           "#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1205\n"
           "#error \"",
           feature, " needs CUDA 12.5 or later\"\n#endif\n#endif"}));
}

/// Sets a field of a map in local memory. The last four fields have a value for each dimension.
inline void tensormap_replace(Builder& k, const Pointer& map, MapField field, const Bind& value, int dimension = 0) {
  static constexpr const char* names[] = {"global_address", "rank",          "elemtype", "swizzle_mode",
                                          "global_dim",     "global_stride", "box_dim",  "element_stride"};
  const bool wide = field == MapField::address || field == MapField::stride;
  k.assembly(deferred(cat({"tensormap.replace.tile.", names[static_cast<int>(field)], ".shared::cta.b1024.",
                           wide ? "b64" : "b32", " [$0], ",
                           field >= MapField::size ? std::to_string(dimension) + ", " : "", "$1;"})),
             {Bind::out(map), value});
}
/// By a whole warp.
inline void tensormap_publish(Builder& k, const Pointer& global, const Pointer& local) {
  k.assembly(
      deferred(
          "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [$0], [$1], 128;"),
      {Bind::out(global), Bind::in(local)});
}
inline void tensormap_acquire(Builder& k, const Pointer& map) {
  ordered(k, "fence.proxy.tensormap::generic.acquire.gpu [$0], 128;", {Bind::in(map)});
}
/// A policy under which the second-level cache gives up what a copy brings in before anything else.
inline Value evict_first(Builder& k) {
  const Var policy = k.var("policy", u64);
  k.assembly("createpolicy.fractional.L2::evict_first.b64 $0;", {Bind::out(policy)});
  return policy;
}
inline void bulk_commit(Builder& k) { ordered(k, "cp.async.bulk.commit_group;"); }
inline void bulk_wait(Builder& k) { ordered(k, "cp.async.bulk.wait_group.read 0;"); }

}  // namespace kgen::detail::ptx
