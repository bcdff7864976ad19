// The times that a fit rests on, and their file.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "kgen/blas/call.hpp"
#include "kgen/blas/gemm/estimate.hpp"
#include "kgen/tune/update.hpp"
#include "tools/tune/routines.hpp"

namespace kgen::tools::fit {

/// A column-major product of matrices without gaps.
struct Product {
  Type precision;
  std::string variant;
  std::vector<std::size_t> shape;
  /// Of the ways that were timed, by name.
  std::map<std::string, double> microseconds = {};

  [[nodiscard]] Op op(std::size_t operand) const { return variant[operand] == 'T' ? Op::transpose : Op::none; }

  [[nodiscard]] std::vector<detail::blas::NamedWork> ways(detail::blas::Engine& engine) const {
    const auto size = [&](std::size_t i) { return static_cast<std::int64_t>(shape[i]); };
    return gemm_ways(engine, precision, op(0), op(1), size(0), size(1), size(2));
  }
};

struct Times {
  /// Enough of it to plan for on another machine.
  DeviceInfo device;
  std::vector<Product> products;
};

inline constexpr const char* times_format = "kgen-gemm-times";

inline Product product_from_json(const detail::Json& json) {
  using namespace detail;
  if (!json.is_object()) throw FileError("a product is not an object");
  refuse_other_fields(json, "precision variant shape microseconds");
  const std::vector<std::string>& variants = gemm_routine().variants;
  Product product{parse_precision(text_field(json, "precision")),
                  variants[find_name<FileError>("variant", string_field(json, "variant"), variants)],
                  checked_shape(text_field(json, "shape"), gemm_routine())};
  const Json& times = json_field(json, "microseconds");
  if (!times.is_object()) refuse_json("microseconds", times, "an object");
  for (const auto& way : times.items()) {
    const double time = duration_field(times, way.key());
    if (time == 0) refuse_json(way.key(), way.value(), "a time above 0");
    product.microseconds[way.key()] = time;
  }
  return product;
}

inline Times read_times(const std::filesystem::path& path) {
  using namespace detail;
  return naming_file(path, [&] {
    const Json file = read_json(path);
    if (!file.contains("format") || file["format"] != times_format || file.value("version", Json()) != 1)
      throw FileError(std::string("it is not version 1 of the format ") + times_format + ", which --times writes");
    const Json& facts = json_field(file, "device");
    const auto count = [&](const char* name, int least) {
      const int number = whole_number(name, json_field(facts, name));
      if (number < least || number > 1 << 26) refuse_json(name, facts[name], "a device's");
      return number;
    };
    Times times;
    DeviceInfo& device = times.device;
    device.name = string_field(facts, "name");
    device.vendor = string_field(facts, "vendor");
    device.driver = string_field(facts, "driver");
    device.type =
        static_cast<DeviceType>(find_name<FileError>("type", string_field(facts, "type"), {"cpu", "gpu", "other"}));
    device.compute_units = count("compute_units", 1);
    device.max_work_item_sizes.fill(device.max_work_group_size = static_cast<std::size_t>(count("work_items", 1)));
    device.local_bytes = static_cast<std::size_t>(count("local_bytes", 0));
    device.float_lanes = count("float_lanes", 1);
    device.compute_capability = count("compute_capability", 0);
    device.least_sub_group_size = count("least_sub_group_size", 0);
    device.extensions = words_of(string_field(facts, "extensions"));
    device.max_buffer_bytes = BlasOptions().scratch_bytes;
    const Json& products = json_field(file, "products");
    if (!products.is_array() || products.empty()) refuse_json("products", products, "a list of products");
    for (const Json& product : products) times.products.push_back(product_from_json(product));
    return times;
  });
}

/// Throws unless times can be written there with nothing lost but earlier times.
inline void check_replaceable(const std::filesystem::path& path, const std::filesystem::path& tuning) {
  namespace fs = std::filesystem;
  const bool exists = detail::naming_file(path, [&] {
    const fs::path real = fs::weakly_canonical(fs::absolute(path));
    if (real == fs::weakly_canonical(fs::absolute(tuning))) throw FileError("--times and --output name the same file");
    if (::access(real.parent_path().c_str(), W_OK) != 0) throw FileError("cannot write in its folder");
    return fs::exists(real) && !(fs::is_regular_file(real) && fs::is_empty(real));
  });
  if (exists) read_times(path);
}

/// With a line for each product.
inline void write_times(const std::filesystem::path& path, const Times& times) {
  using namespace detail;
  const DeviceInfo& device = times.device;
  const Json facts{{"name", device.name},
                   {"vendor", device.vendor},
                   {"driver", device.driver},
                   {"type", device.is_gpu()                  ? "gpu"
                            : device.type == DeviceType::cpu ? "cpu"
                                                             : "other"},
                   {"compute_units", device.compute_units},
                   {"work_items", device.max_work_group_size},
                   {"local_bytes", device.local_bytes},
                   {"float_lanes", device.float_lanes},
                   {"compute_capability", device.compute_capability},
                   {"least_sub_group_size", device.least_sub_group_size},
                   {"extensions", joined(device.extensions, " ")}};
  const auto line = [](const Product& product) {
    return json_text({{"precision", product.precision.name()},
                      {"variant", product.variant},
                      {"shape", shape_text(product.shape)},
                      {"microseconds", product.microseconds}},
                     -1);
  };
  const std::string text = cat({R"({"format":")", times_format, "\",\"version\":1,\n\"device\":", json_text(facts, -1),
                                ",\n\"products\":[\n", joined(texts_of(times.products, line), ",\n"), "\n]}\n"});
  naming_file(path, [&] { replace_file(std::filesystem::weakly_canonical(path), text); });
}

}  // namespace kgen::tools::fit
