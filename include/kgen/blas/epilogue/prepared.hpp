// An epilogue as a FusedGemm keeps it, and the checks of each call's arguments against it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kgen/blas/checks.hpp"
#include "kgen/blas/epilogue/guard.hpp"
#include "kgen/blas/epilogue/reach.hpp"
#include "kgen/blas/gemm/problem.hpp"
#include "kgen/blas/kernel_cache.hpp"
#include "kgen/blas/search_cache.hpp"

namespace kgen::detail::blas {

class PreparedEpilogue {
 public:
  PreparedEpilogue(KernelCache& kernels, Type type, const Epilogue& given, Location where)
      : result_(checked_result(type, given)), record_(type, given, where) {
    const Function& guarded = GuardAccesses(guarded_nodes_).guarded(record_.function());
    forms_ = {form(record_.function(), false), form(record_.function(), true), form(guarded, false),
              form(guarded, true)};

    Program program;
    Builder& k = program.kernel("epilogue_alone");
    const GemmResult finish(program, k, type, i64, forms_[0]);
    const auto coordinate = [&](int axis) { return k.global_id(axis, i64); };
    finish.store(coordinate(2), coordinate(0), coordinate(1), finish.alpha, true);
    const Source source = generate(program);
    number_ = kernels.epilogue_number(cat({result_.name(), source.text}));

    constexpr int before_the_epilogues = 6;
    EntryPoint entry;
    entry.name = "epilogue";
    entry.arguments.assign(source.entries[0].arguments.begin() + before_the_epilogues,
                           source.entries[0].arguments.end());
    for (Argument& argument : entry.arguments) {
      argument.name.erase(0, entry.name.size() + 1);
      names_.push_back(cat({"the epilogue's '", argument.name, "'"}));
    }
    signature_.emplace(std::move(entry));
  }

  [[nodiscard]] Type result() const { return result_; }
  [[nodiscard]] std::size_t argument_count() const { return names_.size(); }
  [[nodiscard]] bool has_effects() const { return record_.function().has_effects; }

  /// Throws ArgumentError unless these are the arguments that the epilogue declared, and are safe beside the operands
  /// that `checks` has passed. `gemm` is in the caller's layout. A guarded kernel's own are appended.
  [[nodiscard]] Fusion with(const DeviceInfo& device, const ArgumentChecks& checks, const GemmProblem& gemm,
                            HostArguments& arguments) const {
    signature_->check(arguments, device);
    if (checks.output().footprint.is_empty()) return {};
    const std::vector<Argument>& declared = signature_->entry().arguments;
    std::vector<BufferFacts> buffers(declared.size());
    std::vector<Index> key(declared.size());
    for (std::size_t i = 0; i < declared.size(); ++i) {
      key[i] = signature_->integer_of(i, arguments[i]).value_or(0);
      if (!is_buffer(declared[i]) || arguments[i].handle() == nullptr) continue;
      buffers[i] = checks.buffer(names_[i].c_str(), arguments[i].handle());
      const MemorySpan& span = buffers[i].span;
      if (span.root == nullptr && span.start % static_cast<Index>(declared[i].alignment) != 0)
        checks.refuse(names_[i], Cause::alignment, misalignment_text(span.start, declared[i].alignment));
      key[i] = span.bytes;
    }

    const Box whole{{{0, gemm.m - 1}, {0, gemm.n - 1}, {0, gemm.batch - 1}}};
    key.insert(key.end(), {gemm.m, gemm.n, gemm.batch});
    const std::shared_ptr<const EpilogueReach> reach = reaches_.find(key, [&] {
      return std::make_shared<const EpilogueReach>(record_.function(), std::vector(key.begin(), key.end() - 3), whole);
    });
    if (reach->outside) refuse_outside(checks, *reach->outside, key[reach->outside->argument]);
    check_sharing(checks, reach->touches, buffers, whole);

    for (std::size_t i = 0; reach->needs_guards && i < declared.size(); ++i) {
      if (is_buffer(declared[i])) arguments.emplace_back(key[i]);
    }
    const std::size_t which = (reach->needs_guards ? 2U : 0U) + (gemm.mirrored ? 1U : 0U);
    return {&forms_[which], forms_.size() * number_ + which, arguments};
  }

 private:
  static Type checked_result(Type type, const Epilogue& given) {
    const Type result = given.result.value_or(type);
    if (result.is_number() && result.lanes() == 1 && result.is_complex() == type.is_complex()) return result;
    throw ArgumentError(cat({"fuse: a product in ", type.name(), " cannot give a C of ", result.name()}));
  }

  /// Kernels see a row-major C as its transpose, and some count in int. The user's code sees neither.
  [[nodiscard]] Epilogue form(const Function& body, bool mirrored) const {
    return {[this, &body, mirrored](Builder& k, const GemmElement& c) {
              return record_.replay(body, k,
                                    {c.value, convert(mirrored ? c.column : c.row, i64),
                                     convert(mirrored ? c.row : c.column, i64), convert(c.batch_index, i64)});
            },
            result_};
  }

  [[noreturn]] void refuse_outside(const ArgumentChecks& checks, const Touch& touch, Index size) const {
    const auto unit = static_cast<Index>(signature_->entry().arguments[touch.argument].bytes);
    const Index first = touch.offset.rest.least;
    const Index index = first < 0 ? (first + 1) / unit - 1 : touch.offset.rest.most / unit + (touch.width - 1) / unit;
    checks.refuse(names_[touch.argument], Cause::too_small,
                  cat({size == 0 ? "is null" : cat({"holds ", std::to_string(size / unit), " elements"}), ", but ",
                       touch.where.file, ":", std::to_string(touch.where.line), touch.writes ? " writes" : " reads",
                       " it at index ", std::to_string(index)}));
  }

  /// An access that might leave its buffer is guarded, and so stands for the part of its range that is inside.
  static Footprint footprint_of(const Touch& touch, const MemorySpan& span, const Box& box) {
    const Range offsets = RangeArithmetic(box).bounds(touch.offset);
    if (!within(offsets, {0, span.bytes - touch.width})) {
      const Index first = std::clamp<Index>(offsets.least, 0, span.bytes);
      const Index end = std::min(offsets.most, span.bytes - touch.width) + touch.width;
      return {span.root, span.start + first, offsets.most < 0 ? 0 : std::max<Index>(0, end - first)};
    }
    const auto& [rest, sources, slopes] = touch.offset;
    return {span.root,
            span.start + rest.least,
            rest.most - rest.least + touch.width,
            {box[0].most + 1, slopes[0]},
            {box[1].most + 1, slopes[1]},
            {box[2].most + 1, slopes[2]}};
  }

  /// What must not be shared. Where an array's end is unknown, its neighbours may lie in the range of an access that
  /// depends on data or on a condition, so that access claims only the array's first element.
  static Footprint claim_of(const Touch& touch, const BufferFacts& buffer, const Box& box) {
    if (buffer.open_ended && !touch.is_certain) return {buffer.span.root, buffer.span.start, touch.width};
    return footprint_of(touch, buffer.span, box);
  }

  /// Of C, an epilogue may read the very element that it is finishing, and nothing else.
  void check_sharing(const ArgumentChecks& checks, const std::vector<Touch>& touches,
                     const std::vector<BufferFacts>& buffers, const Box& box) const {
    const std::vector<Argument>& declared = signature_->entry().arguments;
    for (const Touch& touch : touches) {
      const std::string& name = names_[touch.argument];
      checks.access(name.c_str(), buffers[touch.argument], touch.writes ? Use::written : Use::read);
      const Footprint range = footprint_of(touch, buffers[touch.argument].span, box);
      const Footprint footprint = claim_of(touch, buffers[touch.argument], box);
      for (const Touched& operand : checks) {
        if (!touch.writes &&
            (operand.use == Use::read || (range == operand.footprint && !declared[touch.argument].restricted)))
          continue;
        if (!overlap(footprint, operand.footprint)) continue;
        checks.refuse(name, Cause::overlap,
                      cat({"may be ", touch.writes ? "written" : "read", " where ", operand.name,
                           " lies: give it memory of its own"}));
      }
      for (const Touch& other : touches) {
        const bool promised = declared[touch.argument].restricted || declared[other.argument].restricted;
        if (!touch.writes || !promised || other.argument == touch.argument) continue;
        if (!overlap(footprint, claim_of(other, buffers[other.argument], box))) continue;
        checks.refuse(name, Cause::overlap,
                      "may be written where " + names_[other.argument] + " lies, though one is restrict");
      }
    }
  }

  Type result_;
  EpilogueRecord record_;
  Storage guarded_nodes_;
  /// Plain and then guarded, each for a column-major and then a row-major call.
  std::array<Epilogue, 4> forms_;
  std::uint64_t number_ = 0;
  std::optional<Signature> signature_;
  /// Of the arguments, for messages.
  std::vector<std::string> names_;
  mutable SearchCache<std::vector<Index>, std::shared_ptr<const EpilogueReach>> reaches_;
};

}  // namespace kgen::detail::blas
