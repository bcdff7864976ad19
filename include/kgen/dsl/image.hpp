// Images and samplers. They exist in OpenCL only: the CUDA target refuses them.
#pragma once

#include <string>
#include <vector>

#include "kgen/dsl/program.hpp"

namespace kgen {

/// What a read outside the image gives. `repeat` and `mirrored_repeat` need normalised coordinates.
enum class Addressing { none, clamp_to_edge, border_colour, repeat, mirrored_repeat };
/// `linear` needs float pixels and float coordinates.
enum class Filter { nearest, linear };
/// `normalised` coordinates are floats, and the image spans 0 to 1.
enum class Coordinates { pixels, normalised };

struct Sampling {
  Addressing addressing = Addressing::clamp_to_edge;
  Filter filter = Filter::nearest;
  Coordinates coordinates = Coordinates::pixels;
};

class Sampler {
 public:
  /// An argument, for the host's `cl::Sampler`.
  static Sampler argument(Builder& k, Name name) { return {k.scalar(name, type()), std::nullopt}; }

  /// A sampler that is fixed in the source. Every function of the program may use it.
  static Sampler constant(Program& program, Name name, const Sampling& sampling = {}) {
    return constant(program.storage(), name, sampling);
  }
  static Sampler constant(Builder& k, Name name, const Sampling& sampling = {}) {
    return constant(detail::recorder_of(k).storage(), name, sampling);
  }

  /// For a helper's argument list.
  [[nodiscard]] Value handle() const { return handle_; }

 private:
  friend class Image;

  static Sampler constant(detail::Storage& storage, const Name& name, const Sampling& sampling) {
    using namespace detail;
    const Location where = name.where();
    if (sampling.addressing >= Addressing::repeat && sampling.coordinates != Coordinates::normalised)
      refuse(where, {"a sampler repeats only with Coordinates::normalised"});
    static constexpr const char* modes[] = {"NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"};
    Expr& flags = storage.start(Opcode::literal, type(), where);
    flags.text =
        storage.keep(cat({"CLK_NORMALIZED_COORDS_", sampling.coordinates == Coordinates::pixels ? "FALSE" : "TRUE",
                          " | CLK_ADDRESS_", modes[static_cast<int>(sampling.addressing)], " | CLK_FILTER_",
                          sampling.filter == Filter::linear ? "LINEAR" : "NEAREST"}));
    Symbol& symbol = storage.symbol(name.text(), Role::let, type(), where);
    return {Value(add_global(storage.declaration(symbol, {storage.finish(flags)}))), sampling};
  }

  Sampler(const Value& handle, const std::optional<Sampling>& sampling) : handle_(handle), sampling_(sampling) {}

  static constexpr Type type() { return detail::type_from(detail::Kind::sampler); }

  Value handle_;
  std::optional<Sampling> sampling_;  // absent if the host chooses
};

/// An image argument. Its pixels are four lanes of `channel`: `f32` for float and normalised formats, `i32` or `u32`.
/// A position is a list of two or three coordinates, or one vector of them.
class Image {
 public:
  static Image input(Builder& k, Name name, Type channel = f32, int dimensions = 2) {
    return {k, name, channel, dimensions, false};
  }
  /// In three dimensions, this needs cl_khr_3d_image_writes.
  static Image output(Builder& k, Name name, Type channel = f32, int dimensions = 2) {
    return {k, name, channel, dimensions, true};
  }

  /// The pixel at integer coordinates inside the image.
  [[nodiscard]] Value read(const std::vector<Operand>& position, Location where = Location::here()) const {
    require_access(false, where);
    return call("read_image" + suffix(), pixel_, {handle_, coordinates(position, false, where)}, where);
  }

  [[nodiscard]] Value read(const Sampler& sampler, const std::vector<Operand>& position,
                           Location where = Location::here()) const {
    require_access(false, where);
    const Value at = coordinates(position, true, where);
    const Sampling known = sampler.sampling_.value_or(Sampling{});
    if (known.filter == Filter::linear && !pixel_.is_floating())
      detail::refuse(where, {"only float pixels can be filtered"});
    if (at.type().is_integer() && (known.filter == Filter::linear || known.coordinates == Coordinates::normalised))
      detail::refuse(where, {"a sampler that is linear or normalised takes float coordinates"});
    return call("read_image" + suffix(), pixel_, {handle_, sampler.handle_, at}, where);
  }

  /// Sets the pixel at integer coordinates inside the image. A scalar goes to every channel.
  void write(const std::vector<Operand>& position, const Operand& pixel) const {
    using namespace detail;
    const Location where = pixel.where();
    require_access(true, where);
    const Recorder& recorder = recorder_of(*k_);
    const Value effect = call("write_image" + suffix(), Type(),
                              {handle_, coordinates(position, false, where), k_->literal(pixel_, pixel)}, where);
    recorder.append(recorder.storage().statement(Action::evaluate, where, {recorder.admit(value_of(effect), where)}));
    recorder.function().has_effects = recorder.function().has_outside_effects = true;
  }

  [[nodiscard]] Value width(Location where = Location::here()) const {
    return call("get_image_width", i32, {handle_}, where);
  }
  [[nodiscard]] Value height(Location where = Location::here()) const {
    return call("get_image_height", i32, {handle_}, where);
  }
  /// 1 in two dimensions.
  [[nodiscard]] Value depth(Location where = Location::here()) const {
    static_cast<void>(Operand(handle_, where));  // refuses an image whose program has gone
    return dimensions_ == 2 ? k_->literal(i32, 1) : call("get_image_depth", i32, {handle_}, where);
  }

  /// For a helper's argument list.
  [[nodiscard]] Value handle() const { return handle_; }

 private:
  Image(Builder& k, const Name& name, Type channel, int dimensions, bool writable)
      : k_(&k),
        handle_(declare(k, name, channel, dimensions, writable)),
        pixel_(channel.vector(4)),
        dimensions_(dimensions) {}

  static Value declare(Builder& k, const Name& name, Type channel, int dimensions, bool writable) {
    using namespace detail;
    if (channel != f32 && channel != i32 && channel != u32)
      refuse(name.where(), {"an image's channels are read as float, int or uint, not ", channel.name()});
    if (dimensions != 2 && dimensions != 3) refuse(name.where(), {"an image has two or three dimensions"});
    Symbol& argument = *value_of(k.scalar(name, type_from(dimensions == 2 ? Kind::image2d : Kind::image3d)))->symbol;
    argument.memory.writable = writable;
    Storage& storage = recorder_of(k).storage();
    if (writable && dimensions == 3) add_once(storage.module.extensions, "cl_khr_3d_image_writes");
    return Value(storage.refer_to(argument));
  }

  void require_access(bool writes, Location where) const {
    const detail::Symbol& argument = *detail::value_of(handle_)->symbol;
    if (argument.memory.writable == writes) return;
    detail::refuse(
        where, {"'", argument.name,
                writes ? "' is an input, so it cannot be written" : "' is an output, and OpenCL 1.2 cannot read one"});
  }

  [[nodiscard]] Value coordinates(const std::vector<Operand>& position, bool floats_too, Location where) const {
    std::vector<Operand> parts;
    int count = 0;
    bool any_float = false;
    for (const Operand& part : position) {
      count += part.type().lanes();
      any_float = any_float || part.type().is_floating();
    }
    if (count != dimensions_)
      detail::refuse(where,
                     {"this image takes ", std::to_string(dimensions_), " coordinates, not ", std::to_string(count)});
    if (any_float && !floats_too) detail::refuse(where, {"without a sampler, coordinates are integers"});
    const Type type = any_float ? f32 : i32;
    parts.reserve(position.size() + 1);
    for (const Operand& part : position) parts.emplace_back(k_->literal(type.vector(part.type().lanes()), part), where);
    if (dimensions_ == 3) parts.emplace_back(k_->literal(type, 0), where);
    return parts.size() == 1 ? k_->literal(type.vector(2), parts[0]) : make_vector(parts, where);
  }

  [[nodiscard]] std::string suffix() const { return pixel_.is_floating() ? "f" : pixel_.is_unsigned() ? "ui" : "i"; }

  [[nodiscard]] Value call(const std::string& function, Type result, const std::vector<Operand>& arguments,
                           Location where) const {
    return k_->intrinsic(result, {function, where}, arguments);
  }

  Builder* k_;
  Value handle_;
  Type pixel_;
  int dimensions_;
};

}  // namespace kgen
