// A model of the PTX that tiles use, written from NVIDIA's manual and sharing no code with the table. One work-group
// runs at a time, with a coroutine for each work-item.
//
// It is as awkward as the hardware may be. A copy spoils its target at once, and arrives only when it is waited for. A
// wgmma hides its accumulators at once, and reads local memory only when it is waited for.
#pragma once

#include <ucontext.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "kgen/ir/half.hpp"
#include "kgen/support/text.hpp"

namespace tile_test {

class HopperModel {
 public:
  using Bits = std::uint64_t;
  /// An operand of an `asm` statement. An output has a place.
  struct Argument {
    void* place;
    std::size_t bytes;
    Bits bits;
  };

  /// How many have been made, by all kernels.
  static inline Bits streaming_policies = 0;

  HopperModel(char* shared, std::size_t shared_bytes, unsigned& current) : shared_(shared), current_(current) {
    std::memset(shared, 0xff, shared_bytes);
  }

  /// Throws if the work-items deadlock, or misuse an instruction.
  void run_group(unsigned count, const std::function<void()>& kernel) {
    constexpr std::size_t stack_bytes = 1 << 18;
    items_ = std::vector<Item>(count);
    kernel_ = &kernel;
    running = this;
    for (Item& item : items_) {
      item.stack.reset(new char[stack_bytes]);
      getcontext(&item.context);
      item.context.uc_stack = {item.stack.get(), 0, stack_bytes};
      item.context.uc_link = &scheduler_;
      makecontext(&item.context, start, 0);
    }
    for (unsigned ended = 0; ended < count && failure_.empty();) {
      // A warp goes on while it can. After an arrival the last ones go first, so a producer runs as far ahead as it
      // may.
      const unsigned first = std::exchange(has_arrived_, false) ? 0 : count - 1 - (current_ | 31U) % count;
      for (unsigned tried = 0; tried == 0 || items_[current_].has_ended || !items_[current_].is_ready(); ++tried) {
        if (tried == count) throw std::runtime_error("the work-items deadlock");
        current_ = count - 1 - (first + tried) % count;
      }
      swapcontext(&scheduler_, &items_[current_].context);
      ended += items_[current_].has_ended ? 1 : 0;
    }
    if (!failure_.empty()) throw std::runtime_error(failure_);
  }

  static void execute(const char* text, Argument* arguments) { running->instruction(text, arguments); }

 private:
  using Action = std::function<void()>;
  using Lanes = std::array<std::array<Bits, 4>, 32>;
  using Lists = std::vector<std::vector<Argument>>;

  struct Item {
    ucontext_t context;
    std::unique_ptr<char[]> stack;
    std::function<bool()> is_ready = [] { return true; };
    bool has_ended = false;
    unsigned posts = 0;
    /// Groups of unfinished cp.async or wgmma. The last is not yet committed.
    std::deque<std::vector<Action>> unfinished = {{}};
    std::map<void*, std::pair<Bits, int>> hidden;  // an accumulator's value, and the products that are to add to it
  };
  struct Barrier {
    int count = 0;
    int missing = 0;
    long bytes = 0;
    Bits phase = 0;
    std::vector<Action> copies = {};
  };
  struct Map {
    Bits global_address;
    std::array<Bits, 4> global_stride;
    std::array<std::uint32_t, 5> global_dim, box_dim;
    std::uint8_t rank, elemtype, swizzle_mode;
  };

  static inline HopperModel* running = nullptr;
  static void start() {
    (*running->kernel_)();
    running->self().has_ended = true;
  }

  Item& self() { return items_[current_]; }
  [[nodiscard]] int lane() const { return static_cast<int>(current_ % 32); }

  void wait_until(std::function<bool()> is_ready) {
    self().is_ready = std::move(is_ready);
    swapcontext(&self().context, &scheduler_);
  }
  void require(bool holds, const std::string& what) {
    if (holds) return;
    failure_ = what;
    wait_until([] { return false; });
  }
  void meet(int barrier, long count) {
    long& arrived = arrivals_[barrier];
    const long all = (arrived++ / count + 1) * count;
    wait_until([&arrived, all] { return arrived >= all; });
  }
  void meet_warp() { meet(100 + static_cast<int>(current_ / 32), 32); }

  /// What each lane of the warp gives.
  Lanes from_warp(const std::vector<Argument>& own) {
    Lanes& posted = posted_[current_ / 32][++self().posts % 2];  // a slow lane may still be reading the other
    for (std::size_t i = 0; i < own.size(); ++i) posted[lane()].at(i) = own[i].bits;
    meet_warp();
    return posted;
  }

  static void set(const Argument& output, Bits bits) { std::memcpy(output.place, &bits, output.bytes); }
  template <class T>
  static T as(Bits bits) {
    T value;
    std::memcpy(static_cast<void*>(&value), &bits, sizeof(T));  // NOLINT(bugprone-sizeof-expression)
    return value;
  }
  template <class T>
  static Bits bits_of(T value) {
    Bits bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    return bits;
  }
  Bits read(Bits address, std::size_t bytes) {
    Bits bits = 0;
    std::memcpy(&bits, shared_ + address, bytes);
    return bits;
  }

  /// The operands between the commas outside any brackets. A number stands for itself.
  static Lists operands_in(const std::string& text, const Argument* arguments) {
    Lists lists(1);
    int depth = 0;
    for (std::size_t at = text.find(' '); at < text.size() && text[at] != ';'; ++at) {
      depth += text[at] == '{' || text[at] == '[' ? 1 : text[at] == '}' || text[at] == ']' ? -1 : 0;
      if (text[at] == ',' && depth == 0) lists.emplace_back();
      if (text[at] == '%') lists.back().push_back(arguments[std::stoi(text.substr(at + 1, 4))]);
      if (text[at] == ' ' && std::isdigit(text[at + 1]) != 0)
        lists.back().push_back({nullptr, 4, std::stoul(text.substr(at), nullptr, 0)});
    }
    return lists;
  }

  void instruction(const std::string& whole, const Argument* arguments) {
    const std::size_t barrier_at = whole.find("bar.sync");
    const std::string text = barrier_at == std::string::npos ? whole : whole.substr(barrier_at);
    const auto is = [&](const char* start) { return kgen::detail::starts_with(text, start); };
    if (text.find("try_wait") != std::string::npos) return try_wait(arguments);
    if (text.find("elect.sync") != std::string::npos) return set(arguments[0], lane() == 0 ? 1 : 0);
    if (text.find("@p mbarrier.arrive") != std::string::npos)
      return arguments[1].bits != 0 ? arrive(barriers_.at(arguments[0].bits), 0) : void();
    const Lists o = operands_in(text, arguments);
    const auto number = [&](std::size_t i) { return o.at(i).at(0).bits; };
    if (is("bar.sync"))
      return meet(static_cast<int>(number(0)),
                  o.size() > 1 ? static_cast<long>(number(1)) : static_cast<long>(items_.size()));
    if (is("bar.arrive")) return void(++arrivals_[static_cast<int>(number(0))]);
    if (is("bar.warp.sync")) return meet_warp();
    if (is("createpolicy.fractional.L2::evict_first")) return set(o[0][0], ++streaming_policies);
    if (is("mov")) return set(o[0][0], number(1));
    if (is("shfl.sync.down")) return set(o[0][0], from_warp(o[1])[std::min<Bits>(lane() + number(2), 31)][0]);
    if (is("shfl")) return set(o[0][0], from_warp(o[1])[is("shfl.sync.bfly") ? lane() ^ number(2) : number(2)][0]);
    if (is("ex2")) return set(o[0][0], bits_of(std::exp2(as<float>(number(1)))));
    if (is("cvt")) return convert(text, o);
    if (is("prmt")) return set(o[0][0], permuted(number(1) | number(2) << 32U, number(3)));
    if (is("lop3")) return set(o[0][0], looked_up(number(1), number(2), number(3), number(4)));
    if (is("sub.rn.f16x2") || is("mul.rn.f16x2")) return set(o[0][0], in_halves(is("mul"), number(1), number(2)));
    if (is("dp4a")) return dot_product(o);
    if (is("ldmatrix")) return ldmatrix(text, o);
    if (is("stmatrix")) return stmatrix(o);
    if (is("ld.shared.v4.b32")) return load_words(o);
    if (is("mma.sync")) return mma(text, o);
    if (is("wgmma.mma_async")) return wgmma(text, o);
    if (is("cp.async.ca") || is("cp.async.cg")) return cp_async(number(0), number(1), number(2), number(3));
    if (is("wgmma.commit") || is("cp.async.commit")) return self().unfinished.push_back({});
    if (is("wgmma.wait") || is("cp.async.wait")) return finish(number(0), is("wgmma"));
    if (is("mbarrier.init"))
      return void(barriers_[number(0)] = {static_cast<int>(number(1)), static_cast<int>(number(1))});
    if (is("mbarrier.arrive")) return arrive(barriers_.at(number(1)), static_cast<long>(number(2)));
    if (is("tensormap.replace")) return replace_field(text, o);
    if (is("tensormap.cp_fenceproxy")) return void(std::memcpy(as<void*>(number(0)), shared_ + number(1), 128));
    if (is("cp.async.bulk.tensor")) return tma(o);
    require(is("fence") || is("wgmma.fence") || is("setmaxnreg") || is("cp.async.bulk"), "the kernel reached " + text);
  }

  static void convert(const std::string& text, const Lists& o) {
    const auto narrow = [&](std::size_t i) -> Bits {
      const auto value = as<float>(o[i][0].bits);
      return text.find("bf16") != std::string::npos ? kgen::BFloat16(value).bits() : kgen::Half(value).bits();
    };
    if (kgen::detail::starts_with(text, "cvt.f32")) return set(o[0][0], bits_of<float>(as<kgen::Half>(o[1][0].bits)));
    set(o[0][0], o.size() == 3 ? narrow(1) << 16U | narrow(2) : narrow(1));
  }

  static Bits permuted(Bits bytes, Bits selectors) {
    Bits result = 0;
    for (unsigned i = 0; i < 4; ++i) result |= (bytes >> (selectors >> 4 * i & 7U) * 8 & 255U) << 8 * i;
    return result;
  }

  static Bits looked_up(Bits a, Bits b, Bits c, Bits table) {
    Bits result = 0;
    for (unsigned i = 0; i < 32; ++i)
      result |= (table >> ((a >> i & 1U) * 4 + (b >> i & 1U) * 2 + (c >> i & 1U)) & 1U) << i;
    return result;
  }

  static Bits in_halves(bool multiplies, Bits a, Bits b) {
    const auto half = [&](unsigned first) {
      const double x = as<kgen::Half>(a >> first);
      const double y = as<kgen::Half>(b >> first);
      return Bits{kgen::Half(multiplies ? x * y : x - y).bits()} << first;
    };
    return half(0) | half(16);
  }

  static void dot_product(const Lists& o) {
    int sum = as<int>(o[3][0].bits);
    for (unsigned i = 0; i < 32; i += 8) sum += as<std::int8_t>(o[1][0].bits >> i) * as<std::int8_t>(o[2][0].bits >> i);
    set(o[0][0], bits_of(sum));
  }

  void ldmatrix(const std::string& text, const Lists& o) {
    require(o[1][0].bits % 16 == 0, "a row of ldmatrix is misaligned");
    const auto rows = from_warp(o[1]);
    for (std::size_t matrix = 0; matrix < o[0].size(); ++matrix) {
      const auto element = [&](int row, int column) {
        if (text.find(".trans") != std::string::npos) std::swap(row, column);
        return read(rows[8 * matrix + row][0] + 2 * column, 2);
      };
      set(o[0][matrix], element(lane() / 4, lane() % 4 * 2) | element(lane() / 4, lane() % 4 * 2 + 1) << 16U);
    }
  }

  /// A lane stores its own words, and goes on before the others have.
  void stmatrix(const Lists& o) {
    require(o[0][0].bits % 16 == 0, "a row of stmatrix is misaligned");
    const auto rows = from_warp(o[0]);
    for (std::size_t matrix = 0; matrix < o[1].size(); ++matrix)
      std::memcpy(shared_ + rows[8 * matrix + lane() / 4][0] + lane() % 4 * 4, &o[1][matrix].bits, 4);
  }

  void load_words(const Lists& o) {
    require(o[1][0].bits % 16 == 0, "a load of local memory is misaligned");
    for (std::size_t i = 0; i < o[0].size(); ++i) set(o[0][i], read(o[1][0].bits + 4 * i, 4));
  }

  /// The operands' format, from an instruction's name.
  struct Format {
    explicit Format(const std::string& text) {
      const auto has = [&](const char* name) { return text.find(name) != std::string::npos; };
      bytes = has(".f64") ? 8 : has(".tf32") ? 4 : has("f16") ? 2 : 1;
      is_integer = has(".s8");
      value = has(".f64") ? read_as<double>
                          : has(".tf32") ? [](Bits bits) -> double { return as<float>(bits & 0xffffe000U); }
      : has(".f16") ? read_as<kgen::Half>
    : has(".bf16")  ? read_as<kgen::BFloat16>
    : has(".e4m3")  ? read_as<kgen::Float8E4M3>
    : has(".e5m2")  ? read_as<kgen::Float8E5M2>
                    : read_as<std::int8_t>;
    }
    template <class T>
    static double read_as(Bits bits) {
      return as<T>(bits);
    }
    [[nodiscard]] Bits sum(Bits accumulator, double more) const {
      if (bytes == 8) return bits_of(as<double>(accumulator) + more);
      if (is_integer) return bits_of(as<int>(accumulator) + static_cast<int>(more));
      return bits_of(static_cast<float>(as<float>(accumulator) + more));
    }
    /// Element k of row `row` of A, or of a column of B, in a warp's registers. A has two registers where B has one.
    [[nodiscard]] double in_warp(const Lanes& lanes, int row, int k, int registers_down) const {
      if (bytes == 8) return value(lanes[row % 8 * 4 + k % 4][k / 4 * registers_down + row / 8]);
      const int byte = k * bytes;
      return value(lanes[row % 8 * 4 + byte % 16 / 4][byte / 16 * registers_down + row / 8] >> byte % 4 * 8);
    }

    int bytes;
    bool is_integer;
    double (*value)(Bits);
  };

  void mma(const std::string& text, const Lists& o) {
    const Format format(text);
    const auto a = from_warp(o[1]);
    const auto b = from_warp(o[2]);
    for (int r = 0; r < static_cast<int>(o[0].size()); ++r) {
      double sum = 0;
      for (int k = 0; k < std::max(4, 16 / format.bytes) * static_cast<int>(o[2].size()); ++k)
        sum += format.in_warp(a, lane() / 4 + r / 2 * 8, k, 2) * format.in_warp(b, lane() % 4 * 2 + r % 2, k, 1);
      set(o[0][r], format.sum(o[3][r].bits, sum));
    }
  }

  static Bits swizzled(Bits address, Bits line_bytes) { return address ^ (address / 128 % (line_bytes / 16) * 16); }

  double described(const Format& format, Bits descriptor, bool transposed, Bits index, Bits k) {
    const auto field = [&](unsigned first) { return (descriptor >> first & 0x3fffU) * 16; };
    const Bits line = std::array<Bits, 4>{16, 128, 64, 32}[descriptor >> 62U];
    const Bits byte = (transposed ? index : k) * format.bytes;
    const Bits row = transposed ? k : index;
    const Bits address = field(0) + row / 8 * field(32) + row % 8 * line + byte / line * field(16) + byte % line;
    return format.value(read(swizzled(address, line), format.bytes));
  }

  void wgmma(const std::string& text, const Lists& o) {
    const Format format(text);
    const bool a_is_local = o[1].size() == 1;
    const auto a = from_warp(o[1]);
    const bool transposes_a = format.bytes == 2 && a_is_local && o.at(6)[0].bits != 0;
    const bool transposes_b = format.bytes == 2 && o.back()[0].bits != 0;
    require(text.find("m64n" + std::to_string(2 * o[0].size()) + "k") != std::string::npos, "wrong registers: " + text);
    Item& item = self();
    for (const Argument& accumulator : o[0]) {
      ++item.hidden.try_emplace(accumulator.place, accumulator.bits, 0).first->second.second;
      set(accumulator, ~Bits{0});
    }
    item.unfinished.back().emplace_back([=, &item, warp = current_ / 32 % 4, lane = lane()] {
      for (int r = 0; r < static_cast<int>(o[0].size()); ++r) {
        const int row = lane / 4 + r / 2 % 2 * 8;
        double sum = 0;
        for (int k = 0; k < 32 / format.bytes; ++k) {
          sum += (a_is_local ? described(format, o[1][0].bits, transposes_a, 16 * warp + row, k)
                             : format.in_warp(a, row, k, 2)) *
                 described(format, o[2][0].bits, transposes_b, r / 4 * 8 + lane % 4 * 2 + r % 2, k);
        }
        auto& [bits, products] = item.hidden.at(o[0][r].place);
        bits = format.sum(o[3][0].bits != 0 ? bits : 0, sum);
        if (--products > 0) continue;
        set(o[0][r], bits);
        item.hidden.erase(o[0][r].place);
      }
    });
  }

  void finish(Bits pending, bool by_warp) {
    for (auto& groups = self().unfinished; groups.size() > pending + 1; groups.pop_front()) {
      for (const Action& action : groups.front()) action();
    }
    if (by_warp) meet_warp();
  }

  void cp_async(Bits to, Bits from, Bits bytes, Bits present) {
    require(to % bytes == 0 && from % bytes == 0 && present <= bytes, "a cp.async is misaligned");
    std::memset(shared_ + to, 0xff, bytes);
    self().unfinished.back().emplace_back([=] {
      std::memset(shared_ + to, 0, bytes);
      if (present > 0) std::memcpy(shared_ + to, as<const void*>(from), present);
    });
  }

  static void end_phase_if_complete(Barrier& barrier) {
    if (barrier.missing != 0 || barrier.bytes != 0) return;
    barrier.missing = barrier.count;
    ++barrier.phase;
  }

  void arrive(Barrier& barrier, long bytes) {
    require(barrier.missing-- > 0, "too many arrivals at an mbarrier");
    barrier.bytes += bytes;
    end_phase_if_complete(barrier);
    has_arrived_ = true;
    wait_until([] { return true; });
  }

  void try_wait(const Argument* arguments) {
    Barrier& barrier = barriers_.at(arguments[0].bits);
    const auto has_ended = [&barrier, parity = arguments[1].bits] { return barrier.phase % 2 != parity; };
    while (!has_ended()) {
      wait_until([&] { return has_ended() || !barrier.copies.empty(); });
      if (has_ended()) return;
      for (const Action& copy : std::exchange(barrier.copies, {})) copy();
      end_phase_if_complete(barrier);
    }
  }

  void replace_field(const std::string& text, const Lists& o) {
    Map& map = *reinterpret_cast<Map*>(shared_ + o[0][0].bits);
    const Bits axis = o[1][0].bits;
    const Bits value = o.back()[0].bits;
    const auto is = [&](const char* field) { return text.find(field) != std::string::npos; };
    if (is(".global_address")) map.global_address = value;
    if (is(".global_stride")) map.global_stride.at(axis) = value;
    if (is(".global_dim")) map.global_dim.at(axis) = as<std::uint32_t>(value);
    if (is(".box_dim")) map.box_dim.at(axis) = as<std::uint32_t>(value);
    if (is(".rank")) map.rank = as<std::uint8_t>(value);
    if (is(".elemtype")) map.elemtype = as<std::uint8_t>(value);
    if (is(".swizzle_mode")) map.swizzle_mode = as<std::uint8_t>(value);
  }

  void tma(const Lists& o) {
    const Map map = *as<const Map*>(o[1][0].bits);
    const Bits to = o[0][0].bits;
    const Bits bytes = std::array<Bits, 5>{1, 2, 4, 4, 8}.at(map.elemtype);
    const Bits line = Bits{16} << map.swizzle_mode;
    const Bits count = Bits{map.box_dim[0]} * map.box_dim[1];
    require(map.rank + 2U == o[1].size() && to % 128 == 0 && map.global_address % 16 == 0 &&
                o[1][1].bits * bytes % 16 == 0 && map.box_dim[0] * bytes % 16 == 0 && map.box_dim[0] <= 256 &&
                (map.swizzle_mode == 0 || map.box_dim[0] * bytes == line),
            "a TMA copy breaks a rule of rank, alignment or size");
    std::memset(shared_ + to, 0xff, count * bytes);
    Barrier& barrier = barriers_.at(o[2][0].bits);
    barrier.copies.emplace_back([=, &barrier] {
      for (Bits e = 0; e < count; ++e) {
        Bits from = map.global_address;
        bool is_inside = true;
        for (std::size_t axis = 0; axis <= map.rank; ++axis) {
          const Bits index = as<int>(o[1][axis + 1].bits) + (axis == 0   ? e % map.box_dim[0]
                                                             : axis == 1 ? e / map.box_dim[0]
                                                                         : 0);
          is_inside = is_inside && index < map.global_dim[axis];
          from += index * (axis == 0 ? bytes : map.global_stride[axis - 1]);
        }
        const Bits zero = 0;
        std::memcpy(shared_ + swizzled(to + e * bytes, line), is_inside ? as<const void*>(from) : &zero, bytes);
      }
      barrier.bytes -= static_cast<long>(count * bytes);
    });
  }

  char* shared_;
  unsigned& current_;
  std::vector<Item> items_;
  const std::function<void()>* kernel_ = nullptr;
  ucontext_t scheduler_ = {};
  std::map<unsigned, std::array<Lanes, 2>> posted_;
  std::map<int, long> arrivals_;
  std::map<Bits, Barrier> barriers_;
  bool has_arrived_ = true;
  std::string failure_;
};

}  // namespace tile_test
