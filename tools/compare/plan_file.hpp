// Reads a plan in JSON. docs/compare.md describes it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "kgen/tune/json_file.hpp"
#include "tools/compare/request.hpp"

namespace kgen::tools::compare {

class PlanFile {
 public:
  static void read(const std::filesystem::path& path, Request& request) {
    detail::naming_file(path, [&] { PlanFile(path.parent_path()).read_plan(detail::read_json(path), request); });
  }

 private:
  using Json = detail::Json;

  explicit PlanFile(std::filesystem::path folder) : folder_(std::move(folder)) {}

  static const Json& object(const std::string& name, const Json& value) {
    if (!value.is_object()) detail::refuse_json(name, value, "an object");
    return value;
  }

  static std::string known(const std::string& key, const std::vector<std::string>& keys) {
    return keys[detail::find_name<FileError>("field", key, keys)];
  }

  static std::vector<std::string> texts(const std::string& name, const Json& value) {
    std::vector<std::string> all;
    for (const Json& each : value.is_array() ? value : Json::array({value})) {
      if (!each.is_string() && !each.is_number()) detail::refuse_json(name, each, "a number or a string");
      all.push_back(each.is_string() ? each.get<std::string>() : each.dump());
    }
    if (all.empty()) throw FileError("\"" + name + "\" is an empty list");
    return all;
  }

  static std::string text(const std::string& name, const Json& value) { return detail::joined(texts(name, value)); }

  static double amount(const std::string& name, const Json& value) {
    const double number = detail::number_in(value);
    if (!(number >= 0 && number < 0x1p53)) detail::refuse_json(name, value, "a number from 0 up");
    return number;
  }

  void read_plan(const Json& plan, Request& request) const {
    for (const auto& [typed, value] : object("the plan", plan).items()) {
      const std::string key = known(
          typed, {"launches", "arguments", "defines", "include", "options", "ulps", "absolute", "seed", "seconds"});
      if (key == "arguments") request.arguments = inputs(value);
      if (key == "options") request.options = detail::joined(texts(key, value), " ");
      if (key == "ulps") request.settings.ulps = static_cast<std::uint64_t>(amount(key, value));
      if (key == "absolute") request.settings.absolute = amount(key, value);
      if (key == "seed") request.settings.seed = static_cast<std::uint64_t>(amount(key, value));
      if (key == "seconds") request.settings.seconds = amount(key, value);
      if (key == "include") {
        for (const std::string& folder : texts(key, value)) request.folders.push_back((folder_ / folder).string());
      }
      if (key == "defines") {
        for (const auto& [name, values] : object(key, value).items()) request.defines[name] = texts(name, values);
      }
      if (key == "launches") {
        if (!value.is_array()) detail::refuse_json(key, value, "a list");
        for (const Json& each : value) request.launches.push_back(launch(each));
      }
    }
  }

  [[nodiscard]] TypedLaunch launch(const Json& fields) const {
    TypedLaunch made;
    for (const auto& [typed, value] : object("a launch", fields).items()) {
      const std::string key =
          known(typed, {"kernel", "global", "local", "new_kernel", "new_global", "new_local", "arguments"});
      if (key == "kernel") made.kernel = text(key, value);
      if (key == "global") made.global = text(key, value);
      if (key == "local") made.local = text(key, value);
      if (key == "new_kernel") made.new_kernel = text(key, value);
      if (key == "new_global") made.new_global = text(key, value);
      if (key == "new_local") made.new_local = text(key, value);
      if (key == "arguments") made.arguments = inputs(value);
    }
    return made;
  }

  [[nodiscard]] TypedInputs inputs(const Json& arguments) const {
    TypedInputs all;
    for (const auto& [name, fields] : object("arguments", arguments).items()) {
      TypedInput& input = all[name];
      input.is_memory = fields.is_object();
      if (!input.is_memory) {
        input.fill = text(name, fields);
        continue;
      }
      for (const auto& [typed, value] : fields.items()) {
        const std::string key = known(typed, {"size", "fill", "data", "type"});
        if (key == "size") input.size = text(key, value);
        if (key == "fill") input.fill = text(key, value);
        if (key == "data") input.file = (folder_ / text(key, value)).string();
        if (key == "type") input.type = text(key, value);
      }
    }
    return all;
  }

  /// Paths in the plan start from here.
  std::filesystem::path folder_;
};

}  // namespace kgen::tools::compare
