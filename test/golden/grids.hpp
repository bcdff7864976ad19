// The parameter sets under test. A row here puts a family through every test of this folder and of
// test/system/upstream.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "kgen/kernels/catalogue.hpp"
#include "support/device.hpp"
#include "tools/common/cases/cases.hpp"

namespace kgen::test {

inline const Family& family_named(std::string_view name) { return find_family(kernels::catalogue(), name); }

enum class Peers {
  host,                   // a host result alone
  reference,              // kernels_golden/reference/NAME.cl too
  clblast_and_reference,  // and CLBlast's kernel
};

struct FamilyGrid {
  std::string name;
  Peers peers;
  /// Small enough for Oclgrind. Together they reach every #if arm of the reference.
  std::vector<Settings> sets;

  [[nodiscard]] const Family& family() const { return family_named(name); }
  [[nodiscard]] std::string reference() const { return KGEN_SOURCE_DIR "/kernels_golden/reference/" + name + ".cl"; }
};

inline const std::vector<FamilyGrid>& family_grids() {
  // clang-format off
  static const std::vector<FamilyGrid> grids{
      {"transpose", Peers::clblast_and_reference, {
          {{"TRA_DIM", 4}, {"TRA_WPT", 4}, {"TRA_PAD", 1}, {"TRA_SHUFFLE", 1}},
          {{"TRA_DIM", 2}, {"TRA_WPT", 16}, {"TRA_PAD", 0}, {"TRA_SHUFFLE", 0}},
          {{"TRA_DIM", 8}, {"TRA_WPT", 2}, {"TRA_PAD", 1}, {"TRA_SHUFFLE", 0}},
          {{"TRA_DIM", 3}, {"TRA_WPT", 8}, {"TRA_PAD", 0}, {"TRA_SHUFFLE", 1}},
          {{"TRA_DIM", 8}, {"TRA_WPT", 1}, {"TRA_PAD", 0}, {"TRA_SHUFFLE", 0}}}},
      {"ger", Peers::clblast_and_reference, {
          {{"WGS1", 8}, {"WGS2", 2}, {"WPT", 2}, {"CONJUGATE", 0}},
          {{"WGS1", 4}, {"WGS2", 4}, {"WPT", 1}, {"CONJUGATE", 1}}}},
      {"gemm", Peers::clblast_and_reference, {
          {{"MWG", 16}, {"NWG", 8}, {"KWG", 8}, {"MDIMC", 4}, {"NDIMC", 2}, {"MDIMA", 2}, {"NDIMB", 4}, {"KWI", 2},
           {"VWM", 2}, {"VWN", 1}, {"STRM", 1}, {"STRN", 0}, {"SA", 1}, {"SB", 1}},
          {{"GEMMK", 1}, {"KREG", 4}, {"MWG", 16}, {"NWG", 4}, {"KWG", 2}, {"MDIMC", 2}, {"NDIMC", 2}, {"KWI", 1},
           {"VWM", 4}, {"VWN", 2}, {"STRM", 0}, {"STRN", 0}, {"SA", 0}, {"SB", 0}},
          {{"MWG", 4}, {"NWG", 16}, {"KWG", 4}, {"MDIMC", 2}, {"NDIMC", 2}, {"MDIMA", 2}, {"NDIMB", 2}, {"KWI", 1},
           {"VWM", 1}, {"VWN", 4}, {"STRM", 0}, {"STRN", 1}, {"SA", 1}, {"SB", 1}},
          {{"MWG", 32}, {"NWG", 16}, {"KWG", 4}, {"MDIMC", 2}, {"NDIMC", 2}, {"MDIMA", 2}, {"NDIMB", 2}, {"KWI", 2},
           {"VWM", 16}, {"VWN", 8}, {"STRM", 0}, {"STRN", 0}, {"SA", 0}, {"SB", 1}},
          {{"MWG", 4}, {"NWG", 32}, {"KWG", 4}, {"MDIMC", 2}, {"NDIMC", 2}, {"MDIMA", 2}, {"NDIMB", 2}, {"KWI", 1},
           {"VWM", 1}, {"VWN", 16}, {"STRM", 1}, {"STRN", 1}, {"SA", 0}, {"SB", 0}},
          {{"MWG", 16}, {"NWG", 4}, {"KWG", 2}, {"MDIMC", 2}, {"NDIMC", 2}, {"MDIMA", 4}, {"NDIMB", 2}, {"KWI", 2},
           {"VWM", 4}, {"VWN", 2}, {"STRM", 0}, {"STRN", 0}, {"SA", 1}, {"SB", 0}},
          {{"GEMMK", 1}, {"KREG", 1}, {"MWG", 2}, {"NWG", 6}, {"KWG", 2}, {"MDIMC", 2}, {"NDIMC", 3}, {"KWI", 2},
           {"VWM", 1}, {"VWN", 1}, {"STRM", 0}, {"STRN", 0}, {"SA", 0}, {"SB", 0}},
          {{"MWG", 8}, {"NWG", 16}, {"KWG", 4}, {"MDIMC", 2}, {"NDIMC", 2}, {"MDIMA", 2}, {"NDIMB", 2}, {"KWI", 2},
           {"VWM", 2}, {"VWN", 2}, {"STRM", 1}, {"STRN", 1}, {"SA", 1}, {"SB", 1}}}},
      {"gemm-direct", Peers::clblast_and_reference, {
          {{"WGD", 8}, {"MDIMCD", 2}, {"NDIMCD", 4}, {"MDIMAD", 2}, {"NDIMBD", 4}, {"KWID", 2},
           {"VWMD", 4}, {"VWND", 1}, {"PADA", 1}, {"PADB", 0}},
          {{"WGD", 8}, {"MDIMCD", 4}, {"NDIMCD", 4}, {"MDIMAD", 8}, {"NDIMBD", 2}, {"KWID", 1},
           {"VWMD", 1}, {"VWND", 2}, {"PADA", 0}, {"PADB", 1}},
          {{"WGD", 16}, {"MDIMCD", 2}, {"NDIMCD", 8}, {"MDIMAD", 2}, {"NDIMBD", 4}, {"KWID", 4},
           {"VWMD", 8}, {"VWND", 2}, {"PADA", 1}, {"PADB", 1}},
          {{"WGD", 16}, {"MDIMCD", 4}, {"NDIMCD", 1}, {"MDIMAD", 4}, {"NDIMBD", 1}, {"KWID", 1},
           {"VWMD", 2}, {"VWND", 16}, {"PADA", 0}, {"PADB", 1}},
          {{"WGD", 6}, {"MDIMCD", 2}, {"NDIMCD", 3}, {"MDIMAD", 6}, {"NDIMBD", 3}, {"KWID", 3},
           {"VWMD", 1}, {"VWND", 2}, {"PADA", 0}, {"PADB", 0}}}},
      {"copy-pad", Peers::clblast_and_reference, {
          {{"PAD_DIMX", 4}, {"PAD_DIMY", 2}, {"PAD_WPTX", 2}, {"PAD_WPTY", 3}},
          {{"PAD_DIMX", 8}, {"PAD_DIMY", 4}, {"PAD_WPTX", 1}, {"PAD_WPTY", 1}}}},
      {"transpose-pad", Peers::clblast_and_reference, {
          {{"PADTRA_TILE", 4}, {"PADTRA_WPT", 2}, {"PADTRA_PAD", 1}},
          {{"PADTRA_TILE", 8}, {"PADTRA_WPT", 1}, {"PADTRA_PAD", 0}}}},
      {"symm-to-square", Peers::clblast_and_reference, {
          {{"PAD_DIMX", 4}, {"PAD_DIMY", 2}, {"PAD_WPTX", 1}, {"PAD_WPTY", 3}},
          {{"PAD_DIMX", 2}, {"PAD_DIMY", 4}, {"PAD_WPTX", 2}, {"PAD_WPTY", 1}},
          {{"PAD_DIMX", 4}, {"PAD_DIMY", 4}, {"PAD_WPTX", 1}, {"PAD_WPTY", 1}}}},
      {"invert-blocks", Peers::clblast_and_reference, {{{"INTERNAL_BLOCK_SIZE", 16}}}},
      {"gemm-pipelined", Peers::host, {
          {{"BM", 32}, {"BN", 16}, {"BK", 4}, {"TM", 4}, {"TN", 4}, {"SLICES", 1}, {"OP_B", 2}},
          {{"BM", 32}, {"BN", 16}, {"BK", 4}, {"TM", 4}, {"TN", 4}, {"SLICES", 2}, {"OP_A", 2}, {"BY_ROWS", 0},
           {"ALIGNED_A", 0}, {"ALIGNED_B", 0}, {"ALIGNED_C", 0}}}},
      {"her", Peers::clblast_and_reference, {
          {{"WGS1", 8}, {"WGS2", 2}, {"WPT", 2}, {"PACKED", 0}},
          {{"WGS1", 4}, {"WGS2", 4}, {"WPT", 1}, {"PACKED", 1}}}},
      {"her2", Peers::clblast_and_reference, {
          {{"WGS1", 4}, {"WGS2", 4}, {"WPT", 1}, {"PACKED", 0}},
          {{"WGS1", 8}, {"WGS2", 2}, {"WPT", 2}, {"PACKED", 1}}}},
      {"axpy", Peers::host, {
          {{"TILE", 64}, {"WGS", 8}, {"VW", 4}, {"ALIGNED", 1}},
          {{"TILE", 16}, {"WGS", 8}, {"VW", 1}, {"ALIGNED", 0}}}},
      {"gemv", Peers::host, {
          {{"TILE_M", 8}, {"TILE_N", 32}, {"WGS", 64}, {"VW", 4}, {"TRANSPOSE", 0}, {"ALIGNED", 1}},
          {{"TILE_M", 64}, {"TILE_N", 2}, {"WGS", 32}, {"VW", 2}, {"TRANSPOSE", 1}, {"ALIGNED", 1}},
          {{"TILE_M", 8}, {"TILE_N", 16}, {"WGS", 4}, {"AHEAD", 2}, {"VECTORS", 3}, {"ALIGNED", 1}, {"ALIGNED_X", 1}},
          {{"TILE_M", 16}, {"TILE_N", 2}, {"WGS", 2}, {"VW", 4}, {"TRANSPOSE", 0}, {"ALIGNED", 0}}}},
      {"matrix-copy", Peers::host, {
          {{"TILE_M", 8}, {"TILE_N", 16}, {"WGS", 8}, {"VW", 4}, {"TRANSPOSE", 1}, {"BANDED", 1}, {"ALIGNED", 1}},
          {{"TILE_M", 12}, {"TILE_N", 8}, {"WGS", 1}, {"VW", 4}, {"TRANSPOSE", 1}, {"BANDED", 1}, {"ALIGNED", 0}},
          {{"TILE_M", 16}, {"TILE_N", 4}, {"WGS", 8}, {"VW", 1}, {"TRANSPOSE", 1}, {"SKEWED", 1}},
          {{"TILE_M", 16}, {"TILE_N", 2}, {"WGS", 4}, {"VW", 2}, {"TRANSPOSE", 0}, {"BANDED", 0}, {"ALIGNED", 0}}}},
      {"rank-update", Peers::host, {
          {{"TILE_M", 16}, {"TILE_N", 2}, {"WGS", 4}, {"VW", 2}, {"RANK", 1}, {"TRIANGLE", 0}, {"ALIGNED", 0}},
          {{"TILE_M", 8}, {"TILE_N", 8}, {"WGS", 8}, {"VW", 4}, {"RANK", 2}, {"TRIANGLE", 1}, {"ALIGNED", 1}}}},
      {"triangular-solve", Peers::host, {
          {{"BLOCK", 8}, {"SYSTEMS", 4}, {"WGS", 16}, {"VW", 1}},
          {{"BLOCK", 7}, {"SYSTEMS", 8}, {"WGS", 2}, {"VW", 2}}}},
      {"gemm-cpu", Peers::host, {
          {{"VW", 4}, {"MR", 8}, {"NR", 3}, {"KC", 8}, {"MC", 8}},
          {{"VW", 1}, {"MR", 2}, {"NR", 2}, {"KC", 4}, {"MC", 4}}}},
      {"matmul-naive", Peers::reference, {{{"TILE_SIZE", 4}}}},
      {"matmul-tiled", Peers::reference, {{{"TILE_SIZE", 4}}}},
  };
  // clang-format on
  return grids;
}

/// One kernel of a family.
struct Variant {
  const Family* family;
  Type precision;
  Settings settings;
  std::optional<unsigned> part = {};

  /// Seeds 1 to 4 cover every combination of two flags, and seed 0 the plain layout.
  [[nodiscard]] std::vector<cases::Case> problems() const {
    std::vector<cases::Case> all;
    for (unsigned seed = 0; seed <= 4; ++seed) {
      cases::Request request{precision, settings, seed};
      request.part = part;
      all.push_back(cases::make(family->name(), request));
    }
    return all;
  }

  [[nodiscard]] std::string name() const {
    std::string text = family->name() + " " + precision.name();
    for (const auto& [parameter, value] : settings) text += " " + parameter + "=" + std::to_string(value);
    return text;
  }
};

/// Quick runs beside a peer start at this part, past those of invert-blocks that are slowest to build.
inline constexpr unsigned first_cheap_part = 2;

/// With `wide`, each set in each precision. Otherwise as few pairs as use every set and every precision,
/// which take turns at the parts of a family that has many entry points.
inline std::vector<Variant> variants_of(const FamilyGrid& grid, const std::vector<Type>& precisions, bool wide,
                                        unsigned first_part = 0) {
  std::vector<Variant> variants;
  const std::size_t sets = grid.sets.size();
  for (std::size_t i = 0; i < (wide ? sets * precisions.size() : std::max(sets, precisions.size())); ++i) {
    const Type precision = precisions[(wide ? i / sets : i) % precisions.size()];
    variants.push_back({&grid.family(), precision, grid.family().space().complete(grid.sets[i % sets])});
    if (!wide) variants.back().part = first_part + static_cast<unsigned>(i);
  }
  return variants;
}

}  // namespace kgen::test
