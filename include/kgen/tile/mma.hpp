// A product of tiles, as the instructions of a TiledMma or as their emulation.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kgen/tile/copy.hpp"
#include "kgen/tile/waits.hpp"

namespace kgen {

/// A Tile or a LocalTile.
class MmaOperand {
 public:
  MmaOperand(const Tile& tile) : registers(tile) {}
  MmaOperand(const LocalTile& tile) : local(tile) {}

  [[nodiscard]] TileShape shape() const { return registers ? registers->shape() : local.value().shape(); }
  [[nodiscard]] Type type() const { return registers ? registers->type() : local.value().type(); }

  const std::optional<Tile> registers;
  const std::optional<LocalTile> local;
};

namespace detail::tiles {

/// The registers that one slice of k takes from an operand: a fragment for each block of m, or of n.
struct Fragments {
  Tile tile;
  Value first;  // these three count elements
  int stride;
  int size;

  [[nodiscard]] Value element(const Value& block, const Operand& number) const {
    return element_of(tile, first + block * stride + number, tile.type());
  }
  [[nodiscard]] std::vector<Bind> words(const Value& block, bool as_bits) const {
    const int each = packing(tile.type());
    std::vector<Bind> binds;
    for (int i = 0; i < size / each; ++i) {
      const Value word = tile.registers()[(first + block * stride) / each + i];
      binds.push_back(Bind::in(as_bits ? bit_cast(word, u32) : word));
    }
    return binds;
  }
};

class Product {
 public:
  Product(Builder& k, const TiledMma& mma, const Tile& c, const MmaOperand& a, const MmaOperand& b, Location where)
      : k_(k),
        mma_(mma),
        row_(mma.instruction()),
        c_(c),
        a_(a),
        b_(b),
        where_(where),
        shape_(c.shape()),
        size_k_(a.shape().columns),
        down_(shape_.rows / mma.least_shape().rows),
        across_(shape_.columns / mma.least_shape().columns),
        slices_(size_k_ / row_.k()),
        overwrites_(row_.is_asynchronous && is_still_zero()),
        began_at_(recorder_of(k).storage().tick()) {
    if (a.shape().rows != shape_.rows || b.shape() != TileShape{size_k_, shape_.columns})
      refuse(where, {"tiles of ", a.shape().text(), " and ", b.shape().text(), " have no product of ", shape_.text()});
    check("C", c, row_.accumulator_type, mma.c(shape_.rows, shape_.columns, where));
    check("A", a, row_.operand_type, mma.a(shape_.rows, size_k_, where));
    check("B", b, row_.operand_type, mma.b(size_k_, shape_.columns, where));
    if (!row_.is_asynchronous) return;
    const int step = row_.operand_type == i8 && shape_.columns > 24 ? 16 : 8;
    if (b.registers || shape_.columns > 256 || shape_.columns % step != 0)
      refuse(where,
             {row_.name, " takes B from a LocalTile, with up to 256 columns in multiples of ", std::to_string(step)});
    if (a.local) local_a_.emplace(k, *a.local, row_, where);
    local_b_.emplace(k, b.local.value().transposed(), row_, where);
  }

  void add() const {
    if (row_.is_asynchronous && !row_.isa.is_emulated) return issue_asynchronously();
    const auto slice = [&](Value s) {
      const std::optional<Fragments> a = local_a_ ? std::nullopt : std::optional(fragments_of_a(s));
      const std::optional<Fragments> b = local_b_ ? std::nullopt : std::optional(fragments_of_b(s));
      if (row_.isa.is_emulated && row_.items() > 1) return emulate(s, a, b);
      k_.unroll({"_i", down_}, {"_j", across_}, [&](Value i, Value j) {
        if (row_.is_plain() || row_.isa.is_emulated) return multiply_in_item(i, j, a.value(), b.value());
        const std::vector<Bind> left = a->words(i, row_.is_tf32);
        const std::vector<Bind> right = b->words(j, row_.is_tf32);
        issue(accumulators(i, j, 1), row_.is_swapped ? right : left, row_.is_swapped ? left : right, row_.text);
      });
    };
    // Other compilers would hoist the loads of every slice, and run out of registers.
    const bool unrolls = row_.isa.has_ldmatrix && !row_.isa.is_emulated;
    if (!unrolls && a_.local && b_.local) return k_.for_("slice", 0, slices_, slice).unroll_by(1);
    // The last slice stands apart, so that a pipeline can refill the stage between its loads and its products.
    k_.unroll("_slice", slices_ - 1, slice);
    slice(k_.literal(i32, slices_ - 1));
  }

 private:
  void check(const char* role, const MmaOperand& operand, Type type, const TileLayout& layout) const {
    if (operand.type() != type && !(operand.local && row_.is_plain()))
      refuse(where_, {role, " of ", row_.name, " holds ", type.name(), ", not ", operand.type().name()});
    if (role[0] != 'C' && operand.registers && operand.registers->kgen_symbol() == c_.kgen_symbol())
      refuse(where_, {role, " of a product cannot be its C: make a new Tile from it"});
    if (operand.registers && operand.registers->layout() != layout) {
      refuse(where_, {role, " of this product needs the layout ", layout.text(), ", but has ",
                      operand.registers->layout().text(), ": copy() it"});
    }
  }

  [[nodiscard]] Tile loaded(const char* name, const LocalTile& from, const TileLayout& layout) const {
    Tile fragments(k_, {name, where_}, row_.operand_type, layout);
    copy(k_, fragments, from, {}, where_);
    return fragments;
  }
  [[nodiscard]] Fragments fragments_of_a(const Value& s) const {
    const int size = row_.a.register_count();
    if (a_.registers) return {*a_.registers, s * size, slices_ * size, size};
    const LocalTile part = a_.local.value().tile({0, s * row_.k()}, {shape_.rows, row_.k()});
    return {loaded("from_a", part, mma_.a(shape_.rows, row_.k())), k_.literal(i32, 0), size, size};
  }
  [[nodiscard]] Fragments fragments_of_b(const Value& s) const {
    const int size = row_.b.register_count();
    if (b_.registers) return {*b_.registers, s * (across_ * size), size, size};
    const LocalTile part = b_.local.value().tile({s * row_.k(), 0}, {row_.k(), shape_.columns});
    return {loaded("from_b", part, mma_.b(row_.k(), shape_.columns)), k_.literal(i32, 0), size, size};
  }

  [[nodiscard]] Ref accumulator(const Value& i, const Value& j, const Operand& r) const {
    return c_.registers()[(i * across_ + j) * row_.c.register_count() + r];
  }
  [[nodiscard]] std::vector<Bind> accumulators(const Value& i, const Value& j, int blocks) const {
    std::vector<Bind> binds;
    for (int r = 0; r < blocks * row_.c.register_count(); ++r) binds.push_back(Bind::in_out(accumulator(i, j, r)));
    return binds;
  }

  void issue(const std::vector<Bind>& c, const std::vector<Bind>& a, const std::vector<Bind>& b,
             std::string text) const {
    std::vector<Bind> operands;
    for (const auto& [mark, binds] : {std::pair{"$c", &c}, {"$a", &a}, {"$b", &b}}) {
      std::vector<std::string> names;
      for (const Bind& bind : *binds) {
        names.push_back("$" + std::to_string(operands.size()));
        operands.push_back(bind);
      }
      text = replaced(text, mark, joined(names));
    }
    std::vector<std::string> results;
    for (std::size_t r = 0; r < c.size(); ++r)
      results.push_back(cat({"$", std::to_string(r), " = d[", std::to_string(r), "];"}));
    emit_instruction(k_, row_.isa, replaced(text, "$d", joined(results, "\n  ")), operands);
  }

  /// Whether C was set to zero in this block, and has not been used since. The first slice then need not read it.
  [[nodiscard]] bool is_still_zero() const {
    const Block& block = open_block(k_);
    for (std::size_t i = block.size(); i-- > 0;) {
      if (mentions_of(block[i]).count(c_.kgen_symbol()) != 0) return block[i] == c_.kgen_zeroing();
    }
    return false;
  }

  void issue_asynchronously() const {
    const auto log_of = [](const MmaOperand& operand) {
      return operand.local ? operand.local->kgen_store().log : nullptr;
    };
    ProductLog* const log = log_of(b_) != nullptr ? log_of(b_) : log_of(a_);
    if (log_of(b_) == nullptr || (a_.local && log_of(a_) == nullptr)) ptx::fence_async_proxy(k_);
    const Value warpgroup = mma_.work_items() == row_.items() || !local_a_ ? k_.literal(i32, 0)
                            : log != nullptr                               ? log->warp.value() >> 2
                                             : ptx::uniform(k_, "warpgroup", k_.local_id(0) >> 7);
    const auto flag = [](const std::optional<Descriptors>& of) {
      return !of ? "" : of->is_transposed() ? ", 1" : ", 0";
    };
    std::string text = replaced(row_.text, "$n", std::to_string(shape_.columns));
    text = replaced(replaced(text, "$t", cat({flag(local_a_), flag(local_b_)})), "$a", local_a_ ? "$a" : "{$a}");
    const auto slice = [&](const Value& s, const char* adds) {
      k_.unroll("_i", down_, [&](Value i) {
        issue(accumulators(i, k_.literal(i32, 0), across_),
              local_a_ ? std::vector{Bind::in(descriptor_of_a(warpgroup, i, s))}
                       : fragments_of_a(s).words(i, row_.is_tf32),
              {Bind::in(local_b_.value().at(0, s * row_.k()))}, replaced(text, "$s", adds));
      });
    };
    ptx::wgmma_fence(k_);
    if (overwrites_) slice(k_.literal(i32, 0), "0");
    k_.unroll("_slice", overwrites_ ? 1 : 0, slices_, 1, [&](Value s) { slice(s, "1"); });
    ptx::wgmma_commit(k_);
    const Block& block = open_block(k_);
    if (log == nullptr || log->block != &block) return wgmma_wait(k_, 0, {&c_});
    const Stmt* const first = *std::find_if(
        block.begin(), block.end(), [&](const Stmt* stmt) { return stmt->serial > began_at_ && !is_let(*stmt); });
    log->products.push_back({first, block.back(), c_, a_.registers ? a_.registers->kgen_symbol() : nullptr});
  }

  [[nodiscard]] Value descriptor_of_a(const Value& warpgroup, const Value& i, const Value& s) const {
    return local_a_.value().at(warpgroup * row_.m() + i * mma_.least_shape().rows, s * row_.k());
  }

  /// The number, in a layout's `own` digits, of the first holder of an element.
  [[nodiscard]] Value holder(const Digits& own, const Digits& others, const Value& row, const Value& column) const {
    const auto along = [&](Dim dim, const Value& index) {
      const Digits digits = inverse(own, others, dim);
      return offset_of(k_, digits, dim, index, count_of(digits));
    };
    return along(Dim::row, row) + along(Dim::column, column);
  }

  [[nodiscard]] Value register_offset(Dim dim, const Value& r) const {
    return offset_of(k_, row_.c.registers, dim, r, row_.c.register_count());
  }

  void multiply_in_item(const Value& i, const Value& j, const Fragments& a, const Fragments& b) const {
    k_.unroll({"_k", row_.k()}, {"_r", row_.c.register_count()}, [&](Value kk, Value r) {
      const Value x = a.element(i, holder(row_.a.registers, {}, register_offset(Dim::row, r), kk));
      const Value y = b.element(j, holder(row_.b.registers, {}, kk, register_offset(Dim::column, r)));
      accumulator(i, j, r) = multiply_add(x, y, accumulator(i, j, r));
    });
  }

  [[nodiscard]] Value as_multiplied(const Value& operand) const {
    return row_.is_tf32 ? bit_cast(bit_cast(operand, u32) & 0xffffe000U, f32) : operand;
  }

  /// Each work-item posts the registers that it would give the instruction, and then reads from the lanes and the
  /// registers that the row names. Replicas take turns at being read, so that each of them must be right.
  void emulate(const Value& s, const std::optional<Fragments>& a, const std::optional<Fragments>& b) const {
    const int a_count = a ? down_ * a->size : 0;
    const int count = a_count + (b ? across_ * b->size : 0);
    const Value lane = k_.local_id(0) % row_.items();
    const Pointer posted = exchange_buffer(k_, row_.operand_type, count * mma_.work_items()).view({count, 1});
    const auto post = [&](const Fragments& of, int blocks, int first) {
      k_.unroll({"_b", blocks}, {"_e", of.size}, [&](Value block, Value e) {
        posted(k_.local_id(0), first + block * of.size + e) = of.element(block, e);
      });
    };
    if (a) post(*a, down_, 0);
    if (b) post(*b, across_, a_count);
    if (count > 0) k_.barrier(Fence::local, where_);
    const auto fetch = [&](const TileLayout& layout, const Value& first, const Value& row, const Value& column) {
      const Value replica =
          lane - holder(layout.items, layout.registers, offset_of(k_, layout.items, Dim::row, lane, row_.items()),
                        offset_of(k_, layout.items, Dim::column, lane, row_.items()));
      return Value(posted(k_.local_id(0) - lane + replica + holder(layout.items, layout.registers, row, column),
                          first + holder(layout.registers, layout.items, row, column)));
    };
    const int size = row_.c.register_count();
    const Pointer sums = k_.array("sums", row_.accumulator_type, down_ * across_ * size);
    k_.for_("e", 0, down_ * across_ * size, [&](Value e) {
        const Value i = k_.let("i", e / (across_ * size));
        const Value j = k_.let("j", e / size % across_);
        const auto index = [&](const char* name, Dim dim) {
          return k_.let(name, offset_of(k_, row_.c.items, dim, lane, row_.items()) + register_offset(dim, e % size));
        };
        const Value m = index("m", Dim::row);
        const Value n = index("n", Dim::column);
        sums[e] = 0;
        k_.for_("kk", 0, row_.k(), [&](Value kk) {
            const Value x =
                a ? fetch(row_.a, i * a->size, m, kk)
                  : local_a_->emulated_element(k_.let("a", descriptor_of_a(k_.local_id(0) >> 7, i, s)), m, kk);
            const Value y =
                b ? fetch(row_.b, a_count + j * b->size, kk, n)
                  : local_b_->emulated_element(k_.let("b", local_b_->at(0, s * row_.k())), j * row_.n() + n, kk);
            sums[e] = multiply_add(as_multiplied(x), as_multiplied(y), sums[e]);
          }).unroll_by(1);
      }).unroll_by(1);
    k_.unroll("_r", down_ * across_ * size, [&](Value r) { c_.registers()[r] += sums[r]; });
    if (count > 0) k_.barrier(Fence::local, where_);
  }

  Builder& k_;
  const TiledMma& mma_;
  const MmaInstruction& row_;
  const Tile& c_;
  const MmaOperand& a_;
  const MmaOperand& b_;
  Location where_;
  TileShape shape_;
  int size_k_;
  int down_;
  int across_;
  int slices_;
  bool overwrites_;
  std::uint64_t began_at_;
  std::optional<Descriptors> local_a_;
  std::optional<Descriptors> local_b_;
};

}  // namespace detail::tiles

inline void TiledMma::operator()(Builder& k, const Tile& c, const MmaOperand& a, const MmaOperand& b,
                                 Location where) const {
  detail::tiles::require_whole_group(k, where);
  detail::tiles::Product(k, *this, c, a, b, where).add();
}

inline MmaOperand TiledMma::operand_a(Builder& k, const Name& name, const Tile& from) const {
  const Location where = name.where();
  const TileLayout layout = a(from.shape().rows, from.shape().columns, where);
  if (detail::tiles::is_renaming(k, layout, instruction_.operand_type, from.layout())) {
    const Tile operand(k, name, instruction_.operand_type, layout);
    copy(k, operand, from, {}, where);
    return operand;
  }
  const LocalTile operand(k, name, instruction_.operand_type, from.shape(), *this);
  if (detail::recorder_of(k).scope(where).loop != nullptr) k.barrier(Fence::local, where);
  copy(k, operand, from, {}, where);
  k.barrier(Fence::local, where);
  return operand;
}

}  // namespace kgen
