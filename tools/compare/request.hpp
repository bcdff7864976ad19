// What the user asks for, still as text, since its formulas have other values for each set of macros.
#pragma once

#include <fcntl.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "kgen/compare/side.hpp"
#include "kgen/tune/text_file.hpp"
#include "tools/compare/formula.hpp"

namespace kgen::tools::compare {

struct TypedInput {
  std::string fill;
  std::string size;
  std::string file;
  std::string type;
  /// Described as a buffer, so that a launch may pass it by its name.
  bool is_memory = false;
};

using TypedInputs = std::map<std::string, TypedInput>;

struct TypedLaunch {
  std::string kernel;
  std::string global;
  std::string local;
  std::string new_kernel;
  std::string new_global;
  std::string new_local;
  TypedInputs arguments;
};

using Macros = std::map<std::string, std::string>;

struct Request {
  std::string old_file;
  std::string new_file;
  std::vector<TypedLaunch> launches;
  TypedInputs arguments;
  /// Each macro's values.
  std::map<std::string, std::vector<std::string>> defines;
  std::vector<std::string> folders;
  std::string options;
  /// Its tolerances, seed and time.
  ComparePlan settings;

  /// Every combination of the macros' values.
  [[nodiscard]] std::vector<Macros> sweep() const {
    std::vector<Macros> sets(1);
    for (const auto& [name, values] : defines) {
      if (sets.size() * values.size() > 10'000) throw ArgumentError("a sweep has at most 10,000 combinations");
      std::vector<Macros> wider;
      for (const Macros& set : sets) {
        for (const std::string& value : values) wider.emplace_back(set)[name] = value;
      }
      sets = std::move(wider);
    }
    return sets;
  }

  /// `{NAME}` in the file's name stands for a macro's value.
  [[nodiscard]] KernelText source(std::string file, const Macros& macros) const {
    for (const auto& [name, value] : macros) file = detail::replaced(file, "{" + name + "}", value);
    const std::string text = detail::naming_file(file, [&] { return detail::read_text(file); });
    std::vector<std::string> searched = folders;
    if (text.find("include") != std::string::npos)
      searched.insert(searched.begin(), std::filesystem::absolute(file).parent_path().string());
    std::string all_options = options;
    for (const std::string& folder : searched) all_options += " -I " + without_spaces(folder);
    return {text, all_options, file};
  }

  [[nodiscard]] ComparePlan plan(const Macros& macros) const {
    ComparePlan made = settings;
    made.defines = macros;
    const Names names = with_scalars(macros, arguments);
    for (const auto& [name, typed] : arguments) made.arguments[name] = input(name, typed, names);
    for (const TypedLaunch& typed : launches) {
      const Names own = with_scalars(names, typed.arguments);
      const auto sizes = [&](const std::string& text) {
        return text.empty() ? std::vector<std::size_t>() : Formula::sizes(text, own);
      };
      TestLaunch launch{typed.kernel,     sizes(typed.global),     sizes(typed.local),    {},
                        typed.new_kernel, sizes(typed.new_global), sizes(typed.new_local)};
      for (const auto& [name, each] : typed.arguments) {
        const auto named = arguments.find(each.fill);
        const bool is_buffer = !each.is_memory && named != arguments.end() && named->second.is_memory;
        launch.arguments[name] = is_buffer ? TestInput::buffer(each.fill) : input(name, each, own);
      }
      made.launches.push_back(std::move(launch));
    }
    return made;
  }

 private:
  /// PoCL splits its options at a space even inside quotes, so such a folder is opened, and named by its descriptor.
  static std::string without_spaces(const std::string& folder) {
    std::string path = std::filesystem::absolute(folder).string();
    if (path.find_first_of(" \t\"") == std::string::npos) return path;
    static std::map<std::string, int> opened;
    if (opened.count(path) == 0) opened[path] = ::open(path.c_str(), O_RDONLY | O_DIRECTORY);
    return "/dev/fd/" + std::to_string(opened[path]);
  }

  static Names with_scalars(Names names, const TypedInputs& inputs) {
    for (const auto& [name, typed] : inputs) {
      if (!typed.is_memory && typed.fill != name) names[name] = typed.fill;
    }
    return names;
  }

  static TestInput input(const std::string& name, const TypedInput& typed, const Names& names) {
    return detail::comparing::about("argument '" + name + "'", [&] {
      if (!typed.file.empty() && !typed.fill.empty()) throw ArgumentError("it has both a fill and a file");
      TestInput made = typed.file.empty() ? fill(typed.fill, names) : data(typed.file);
      if (!typed.size.empty()) made.size = Formula::sizes(typed.size, names);
      if (typed.type.empty()) return made;
      const std::vector<Type> types = detail::comparing::builtin_types();
      made.type = types[detail::find_name<ArgumentError>("type", typed.type, detail::texts_of(types, &Type::name))];
      return made;
    });
  }

  static TestInput fill(const std::string& text, const Names& names) {
    const std::string word = detail::in_lower_case(text);
    if (word.empty() || word == "random") return {};
    if (word == "index") return TestInput::ascending();
    const std::size_t dots = text.find("..");
    if (dots == std::string::npos) return TestInput::values(Formula::list(text, names));
    const std::vector<long double> ends = Formula::list(text.substr(0, dots) + "," + text.substr(dots + 2), names);
    if (ends.size() != 2 || text.find("...") != std::string::npos) throw ArgumentError("write a range as 0..255");
    return TestInput::random(ends[0], ends[1]);
  }

  static TestInput data(const std::filesystem::path& path) {
    return detail::naming_file(path, [&] {
      if (detail::lists(" .npy .npz .csv .txt .json ", detail::in_lower_case(path.extension().string())))
        throw FileError("a data file holds the elements' raw bytes, as NumPy's tofile writes them");
      const std::uintmax_t size = std::filesystem::file_size(path);
      if (size == 0 || size > std::uintmax_t{1} << 34U) throw FileError("it must have from 1 byte to 16 GiB");
      TestInput input = TestInput::data(std::vector<char>());
      input.bytes.resize(size);
      std::ifstream stream(path, std::ios::binary);
      if (!stream.read(reinterpret_cast<char*>(input.bytes.data()), static_cast<std::streamsize>(size)))
        throw FileError("cannot read it");
      return input;
    });
  }
};

}  // namespace kgen::tools::compare
