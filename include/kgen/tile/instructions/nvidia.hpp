// NVIDIA's matrix instructions. The layouts are those of the PTX manual.
#pragma once

#include <string>
#include <vector>

#include "kgen/backends/ptx/deferred.hpp"
#include "kgen/tile/instruction.hpp"

namespace kgen::detail::tiles {

template <int capability>
Isa nvidia_isa() {
  Isa isa;
  isa.architecture = capability;
  isa.is_on = [](const DeviceInfo& device) {
    // Hopper's own instructions are not on later cards.
    return capability == 90 ? has_instructions(device, Instructions::wgmma) : device.compute_capability >= capability;
  };
  isa.lanes = 32;
  isa.shuffle_xor = "shfl.sync.bfly.b32 $0, $0, $1, 31, 0xffffffff;";
  if (capability >= 80) isa.round_pair = "cvt.rn.$fx2.f32 $0, $2, $1;";
  isa.is_ptx = true;
  isa.has_ldmatrix = capability >= 80;
  isa.has_tma = capability == 90;
  return isa;
}

inline void add_nvidia_rows(std::vector<MmaInstruction>& rows) {
  using Layouts = MmaInstruction::Layouts;
  const auto wgmma = [&](const std::string& form, Type operands, Type accumulator, const Layouts& layouts,
                         const char* options) {
    const std::string text = "wgmma.mma_async.sync.aligned.m64n$n" + form + " {$c}, $a, $b, $s" + options + ";";
    rows.emplace_back("wgmma." + form, nvidia_isa<90>(), operands, accumulator, layouts, deferred(text), true);
  };
  const char* by_warpgroup = "4:2n 8:m 4:16m / 2:n 2:8m";
  const Layouts k16{"4:2k 8:m 4:16m / 2:k 2:8m 2:8k", "128:0 / 16:k 8:n", by_warpgroup};
  const Layouts k32{"4:4k 8:m 4:16m / 4:k 2:8m 2:16k", "128:0 / 32:k 8:n", by_warpgroup};
  wgmma("k16.f32.f16.f16", f16, f32, k16, ", 1, 1$t");
  wgmma("k16.f32.bf16.bf16", bf16, f32, k16, ", 1, 1$t");
  wgmma("k32.s32.s8.s8", i8, i32, k32, "");
  wgmma("k32.f32.e4m3.e4m3", f8_e4m3, f32, k32, ", 1, 1");
  wgmma("k32.f32.e5m2.e5m2", f8_e5m2, f32, k32, ", 1, 1");
  wgmma("k8.f32.tf32.tf32", f32, f32, {"4:k 8:m 4:16m / 2:8m 2:4k", "128:0 / 8:k 8:n", by_warpgroup}, ", 1, 1");
  rows.back().is_tf32 = true;

  const auto mma = [&](const std::string& shape, const std::string& types, const Isa& isa, Type operands,
                       Type accumulator, const Layouts& layouts) {
    rows.emplace_back("mma." + shape + "." + types, isa, operands, accumulator, layouts,
                      "mma.sync.aligned." + shape + ".row.col." + types + " {$c}, {$a}, {$b}, {$c};");
  };
  const char* by_warp = "4:2n 8:m / 2:n 2:8m";
  const Layouts m16n8k16{"4:2k 8:m / 2:k 2:8m 2:8k", "4:2k 8:n / 2:k 2:8k", by_warp};
  const Layouts m16n8k32{"4:4k 8:m / 4:k 2:8m 2:16k", "4:4k 8:n / 4:k 2:16k", by_warp};
  mma("m16n8k16", "f32.f16.f16.f32", nvidia_isa<80>(), f16, f32, m16n8k16);
  mma("m16n8k16", "f32.bf16.bf16.f32", nvidia_isa<80>(), bf16, f32, m16n8k16);
  mma("m16n8k32", "s32.s8.s8.s32", nvidia_isa<80>(), i8, i32, m16n8k32);
  mma("m16n8k32", "f32.e4m3.e4m3.f32", nvidia_isa<89>(), f8_e4m3, f32, m16n8k32);
  mma("m16n8k32", "f32.e5m2.e5m2.f32", nvidia_isa<89>(), f8_e5m2, f32, m16n8k32);
  mma("m16n8k8", "f32.tf32.tf32.f32", nvidia_isa<80>(), f32, f32, {"4:k 8:m / 2:8m 2:4k", "4:k 8:n / 2:4k", by_warp});
  rows.back().is_tf32 = true;
  // This has the layouts of the row above, with bits 1 and 2 of m, n and k exchanged. Any such renaming gives the same
  // product, and with this one no load from a swizzled tile has a bank conflict, whichever way the tile lies.
  mma("m16n8k8", "f64.f64.f64.f64", nvidia_isa<90>(), f64, f64,
      {"2:k 2:4k 2:m 2:4m 2:2m / 2:8m 2:2k", "2:k 2:4k 2:n 2:4n 2:2n / 2:2k", "2:4n 2:2n 2:m 2:4m 2:2m / 2:n 2:8m"});
  mma("m8n8k4", "f64.f64.f64.f64", nvidia_isa<80>(), f64, f64, {"4:k 8:m /", "4:k 8:n /", "4:2n 8:m / 2:n"});

  rows.emplace_back("dp4a", nvidia_isa<61>(), i8, i32, Layouts{"/ 4:k", "/ 4:k", "/"}, "dp4a.s32.s32 $c, $a, $b, $c;");
}

}  // namespace kgen::detail::tiles
