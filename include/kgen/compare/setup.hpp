// Turns a plan into kernels with their arguments set, and supplies what the plan leaves out.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "kgen/compare/fill.hpp"
#include "kgen/compare/side.hpp"

namespace kgen::detail::comparing {

using Sizes = std::vector<std::size_t>;

inline std::string sizes_text(const Sizes& sizes) {
  return joined(texts_of(sizes, [](std::size_t size) { return std::to_string(size); }), "x");
}

inline std::size_t product(const Sizes& sizes) {
  std::size_t all = 1;
  for (const std::size_t size : sizes) {
    if (size == 0 || size > (std::uint64_t{1} << 48U) / all)
      throw ArgumentError("the size " + sizes_text(sizes) + " must be from 1 to 2^48");
    all *= size;
  }
  return all;
}

/// A buffer or an image. Both sides use the same memory, so that neither is better placed in the caches.
struct TestBuffer {
  std::string name;
  Element element;
  Sizes size;
  /// The bytes of the guard band on each side.
  std::size_t band;
  Rig::Memory memory;
  /// With the bands.
  Bytes input;

  [[nodiscard]] Bytes inside(const Bytes& whole) const {
    return {whole.data() + band, whole.data() + whole.size() - band};
  }
};

class Setup {
 public:
  Setup(QueueView queue, const KernelText& original, const KernelText& candidate, const ComparePlan& plan)
      : rig(queue),
        old_side(rig, original, "the original", plan),
        new_side(rig, candidate, "the new source", plan),
        plan_(plan) {
    if (plan.launches.empty()) throw ArgumentError("the plan has no launch");
    for (const auto& define : plan.defines) {
      for (const Side* side : {&old_side, &new_side}) {
        if (side->redefines(define.first))
          lines.push_back(side->name + " sets " + define.first + " itself, and not to " + define.second);
      }
    }
    std::vector<std::string> names;
    for (const TestLaunch& launch : plan.launches) {
      add(launch);
      const std::vector<std::string> own = texts_of(old_side.launches.back().kernel.arguments, &Argument::name);
      require_known(launch.arguments, own);
      for (const std::string& name : own) add_once(names, name);
      for (const auto& given : launch.arguments) {
        if (!given.second.buffer_name.empty()) add_once(names, given.second.buffer_name);
      }
    }
    require_known(plan.arguments, names);
    for (std::size_t i = 0; i < plan.launches.size(); ++i)
      set_arguments(plan.launches[i], old_side.launches[i], new_side.launches[i]);
  }

  Rig rig;
  Side old_side;
  Side new_side;
  std::vector<TestBuffer> buffers;
  /// What will run, for the report.
  std::vector<std::string> lines;

 private:
  static constexpr std::size_t band_bytes = std::size_t{1} << 16U;

  static void require_known(const TestInputs& inputs, const std::vector<std::string>& names) {
    for (const auto& given : inputs) {
      const std::string nearest = names.empty() ? "" : names[find_name<ArgumentError>("argument", given.first, names)];
      if (nearest != given.first)
        throw ArgumentError("unknown argument '" + given.first + "'; choose from " + joined(names));
    }
  }

  void add(const TestLaunch& launch) {
    const ForeignKernel old_kernel = old_side.kernel(launch.kernel);
    const bool both_have_one = old_side.kernel_count() == 1 && new_side.kernel_count() == 1;
    const ForeignKernel new_kernel =
        new_side.kernel(!launch.new_kernel.empty() || both_have_one ? launch.new_kernel : old_kernel.name);
    require_alike(old_kernel, new_kernel);
    const Sizes& new_global = launch.new_global.empty() ? launch.global : launch.new_global;
    // A kernel's result may depend on its work-group, so the sides share one unless they are told otherwise.
    Sizes local = launch.local;
    if (local.empty()) local = required_group(old_kernel, launch.global);
    if (local.empty() && new_global == launch.global) local = required_group(new_kernel, launch.global);
    if (local.empty())
      local = usual_group(launch.global, std::min(old_kernel.most_work_items, new_kernel.most_work_items));
    Sizes new_local = launch.new_local;
    if (new_local.empty()) new_local = required_group(new_kernel, new_global);
    if (new_local.empty()) new_local = local;
    old_side.launches.push_back(about(old_side.name, [&] { return checked({old_kernel, launch.global, local}); }));
    new_side.launches.push_back(about(new_side.name, [&] { return checked({new_kernel, new_global, new_local}); }));
  }

  void require_alike(const ForeignKernel& a, const ForeignKernel& b) const {
    const auto signature = [](const ForeignKernel& kernel) {
      return kernel.name + "(" +
             joined(texts_of(kernel.arguments,
                             [](const Argument& each) {
                               const bool is_local = each.kind == ArgumentKind::local_memory;
                               const bool points = is_local || each.kind == ArgumentKind::global_buffer;
                               return (is_local ? "__local " : "") + each.type + (points ? "* " : " ") + each.name;
                             })) +
             ")";
    };
    if (!std::equal(a.arguments.begin(), a.arguments.end(), b.arguments.begin(), b.arguments.end(),
                    [](const Argument& x, const Argument& y) { return x.kind == y.kind; })) {
      throw ArgumentError("the kernels take different arguments: " + old_side.name + " has " + signature(a) + ", and " +
                          new_side.name + " has " + signature(b));
    }
  }

  static Sizes required_group(const ForeignKernel& kernel, const Sizes& global) {
    if (kernel.work_group[0] == 0) return {};
    Sizes group(kernel.work_group.begin(), kernel.work_group.end());
    while (group.size() > global.size() && group.back() == 1) group.pop_back();
    return group;
  }

  /// Up to 64 work-items, as near to a square as divides the launch.
  static Sizes usual_group(const Sizes& global, std::size_t most) {
    Sizes group;
    for (const std::size_t size : global) {
      std::size_t side = std::min<std::size_t>(global.size() == 1 ? 64 : global.size() == 2 ? 8 : 4, most);
      while (size % side != 0) --side;
      group.push_back(side);
      most /= side;
    }
    return group;
  }

  static Rig::Launch checked(Rig::Launch launch) {
    const std::string& name = launch.kernel.name;
    if (launch.global.empty() || launch.global.size() > 3)
      throw ArgumentError(name + " needs a global size of one to three dimensions");
    if (launch.local.size() < launch.global.size()) launch.local.resize(launch.global.size(), 1);
    const Sizes required = required_group(launch.kernel, launch.global);
    if (!required.empty() && required != launch.local)
      throw ArgumentError(name + " requires work-groups of " + sizes_text(required) + ", not " +
                          sizes_text(launch.local));
    bool divides = product(launch.local) <= product(launch.global) && launch.local.size() == launch.global.size();
    for (std::size_t i = 0; divides && i < launch.global.size(); ++i) divides = launch.global[i] % launch.local[i] == 0;
    if (!divides) {
      throw ArgumentError("work-groups of " + sizes_text(launch.local) + " do not divide the global size of " + name +
                          ", " + sizes_text(launch.global));
    }
    return launch;
  }

  void set_arguments(const TestLaunch& launch, const Rig::Launch& old_launch, const Rig::Launch& new_launch) {
    std::vector<std::string> shown;
    for (std::size_t i = 0; i < old_launch.kernel.arguments.size(); ++i) {
      const Argument& argument = old_launch.kernel.arguments[i];
      about("argument '" + argument.name + "' of " + old_launch.kernel.name, [&] {
        const std::string value = set_argument(old_side, old_launch, i, argument, launch);
        set_argument(new_side, new_launch, i, argument, launch);
        shown.push_back(argument.name + (value.empty() ? "" : "=" + value));
      });
    }
    const auto grid = [&](const Rig::Launch& each) {
      // NVIDIA's driver runs kernels that need more than it reports.
      if (rig.local_bytes(each.kernel) > rig.info().local_bytes && rig.info().compute_capability == 0)
        throw ArgumentError(each.kernel.name + " needs more local memory than the device has");
      return sizes_text(each.global) + " in groups of " + sizes_text(each.local);
    };
    lines.push_back(old_launch.kernel.name + "(" + joined(shown) + ") on " + grid(old_launch) +
                    (grid(new_launch) == grid(old_launch) ? "" : ", the new one on " + grid(new_launch)));
  }

  /// `argument` is the original's. Returns the value as the report shows it.
  std::string set_argument(Side& side, const Rig::Launch& run, std::size_t index, const Argument& argument,
                           const TestLaunch& launch) {
    const auto own = launch.arguments.find(argument.name);
    const TestInput& input = own != launch.arguments.end() ? own->second : planned(argument.name);
    const auto element = [&] {
      return input.type ? element_of(*input.type) : side.element(run.kernel.arguments[index].type);
    };
    if (argument.kind == ArgumentKind::global_buffer || argument.kind == ArgumentKind::image) {
      const bool is_other = !input.buffer_name.empty();
      const bool is_described_here = own != launch.arguments.end() && !is_other && &side == &old_side;
      const std::string& name = is_other ? input.buffer_name : argument.name;
      Rig::set(run.kernel, index, buffer(name, is_other ? planned(name) : input, argument, is_described_here).memory);
      return input.buffer_name;
    }
    if (!input.buffer_name.empty()) throw ArgumentError("it is not a buffer, but is given " + input.buffer_name);
    if (argument.kind == ArgumentKind::local_memory) {
      if (input.fill != TestInput::Fill::usual) throw ArgumentError("local memory takes a size, and no contents");
      // A given size counts the original's elements, and the usual one is an element for each work-item.
      const std::size_t count = product(input.size.empty() ? run.local : input.size);
      const Element unit = input.type || input.size.empty() ? element() : old_side.element(argument.type);
      if (count > (std::size_t{1} << 31U) / unit.bytes) throw ArgumentError("no device has that much local memory");
      Rig::set(run.kernel, index, count * unit.bytes, nullptr);
      return "__local[" + std::to_string(count) + "]";
    }
    if (!input.size.empty()) throw ArgumentError("it is not a buffer, so it has no size");
    if (argument.kind == ArgumentKind::sampler) {
      if (input.fill != TestInput::Fill::usual) throw ArgumentError("a sampler takes no value");
      rig.set_sampler(run.kernel, index);
      return "";
    }
    const Element type = element();
    const Bytes value = Filler(plan_.seed, argument.name, 1)(
        input.fill == TestInput::Fill::usual ? usual_scalar(argument.name, type, launch.global) : input, type, 1);
    Rig::set(run.kernel, index, value.size(), value.data());
    const std::string text =
        joined(texts_of(type.fields, [&](const Field& field) { return field.text(value.data()); }));
    return type.fields.size() == 1 ? text : type.fields.size() <= 16 ? "{" + text + "}" : "{...}";
  }

  [[nodiscard]] const TestInput& planned(const std::string& name) const {
    static const TestInput& usual = *new TestInput;
    const auto found = plan_.arguments.find(name);
    return found != plan_.arguments.end() ? found->second : usual;
  }

  /// The shortest side of the launch serves as a length, a width or a height, and stays inside the usual buffers.
  [[nodiscard]] TestInput usual_scalar(const std::string& name, const Element& type, const Sizes& global) const {
    std::size_t side = 0;
    for (const std::size_t size : global) side = side <= 1 || (size > 1 && size < side) ? size : side;
    const std::string word = in_lower_case(name);
    if (global.size() > 1 && lists(" width height ", word)) side = global[word == "width" ? 0 : 1];
    if (ends_with(word, "offset") || starts_with(word, "offset")) side = 0;
    if (ends_with(word, "_inc") || word == "inc" || word == "incx" || word == "incy") side = 1;
    const Bytes random = Filler(plan_.seed, name, 1)(TestInput::random(0.5, 1.5), element_of(f32), type.fields.size());
    std::vector<long double> numbers;
    for (const Field& field : type.fields) {
      const auto whole = static_cast<long double>(side);
      numbers.push_back(field.is_floating ? load<float>(&random[4 * numbers.size()]) : field.holds(whole) ? whole : 1);
    }
    return TestInput::values(numbers);
  }

  const TestBuffer& buffer(const std::string& name, const TestInput& input, const Argument& argument,
                           bool must_be_new) {
    const bool is_image = argument.kind == ArgumentKind::image;
    for (const TestBuffer& made : buffers) {
      if (made.name != name) continue;
      if (must_be_new) throw ArgumentError("an earlier launch has this buffer, so describe it for the whole plan");
      if (is_image != (made.band == 0)) throw ArgumentError(name + " cannot be both a buffer and an image");
      return made;
    }
    Sizes largest = {1};
    for (const TestLaunch& launch : plan_.launches) {
      if (product(launch.global) > product(largest)) largest = launch.global;
    }
    const Type pixel = input.type.value_or(f32.vector(4));
    const Element element = input.type || is_image ? element_of(pixel) : old_side.element(argument.type);
    Sizes size = input.size.empty() ? largest : input.size;
    if (is_image) {
      const bool is_3d = ends_with(argument.type, "image3d_t");
      if (!is_3d && !ends_with(argument.type, "image2d_t")) throw ArgumentError(argument.type + " is not supported");
      if (size.size() > (is_3d ? 3 : 2)) throw ArgumentError("an " + argument.type + " cannot be " + sizes_text(size));
      size.resize(is_3d ? 3 : 2, 1);
    } else if (input.size.empty()) {
      const bool has_data = input.fill == TestInput::Fill::bytes;
      const std::size_t listed = (input.numbers.size() + element.fields.size() - 1) / element.fields.size();
      size = {has_data ? (input.bytes.size() + element.bytes - 1) / element.bytes : std::max(product(largest), listed)};
    }
    const std::size_t count = product(size);
    const std::size_t band = is_image ? 0 : band_bytes;
    if (count > (rig.info().max_buffer_bytes - 2 * band) / element.bytes)
      throw ArgumentError(sizes_text(size) + " of " + element.name + " are more than one buffer of the device holds");
    if ((all_bytes_ += count * element.bytes) > rig.info().global_bytes)
      throw ArgumentError("the buffers take more memory than the device has");

    // The bands hold likely values, so that a copy or a sum that strays into one changes it.
    Filler fill(plan_.seed, name, std::min(count, product(largest)));
    const Bytes contents = fill(input, element, count);
    Filler fill_band(plan_.seed, name + " band", std::max<std::size_t>(count, 256));
    const std::size_t band_count = (band + element.bytes - 1) / element.bytes;
    const Bytes before = fill_band({}, element, band_count);
    const Bytes after = fill_band({}, element, band_count);
    Bytes whole(before.data() + before.size() - band, before.data() + before.size());
    whole.reserve(contents.size() + 2 * band);
    whole.insert(whole.end(), contents.begin(), contents.end());
    whole.insert(whole.end(), after.data(), after.data() + band);
    const Rig::Memory memory = is_image ? rig.image(pixel, size) : rig.buffer(contents.size(), band);
    return buffers.emplace_back(TestBuffer{name, element, size, band, memory, std::move(whole)});
  }

  const ComparePlan& plan_;
  std::size_t all_bytes_ = 0;
};

}  // namespace kgen::detail::comparing
