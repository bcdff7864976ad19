// Has clang parse a file, and finds which of the `-D` options can be parameters.
#include <charconv>
#include <filesystem>

#include "kgen/ir/reserved.hpp"
#include "kgen/tune/text_file.hpp"
#include "tools/import/reader.hpp"

namespace kgen::tools::importer {
namespace {

std::vector<Define> defines_of(const std::vector<std::string>& typed) {
  std::vector<Define> defines;
  for (const std::string& option : typed) {
    const std::size_t equals = option.find('=');
    Define define{option, option.substr(0, equals), equals == std::string::npos ? "1" : option.substr(equals + 1), 0,
                  ""};
    if (!detail::is_identifier(define.name.substr(0, define.name.find('('))) ||
        option.find_first_of("\r\n") != std::string::npos)
      throw ParameterError(cat({"-D ", option, ": write -D NAME or -D NAME=VALUE"}));
    const char* const end = define.value.data() + define.value.size();
    const auto [rest, error] = std::from_chars(define.value.data(), end, define.number);
    if (error != std::errc() || rest != end || std::to_string(define.number) != define.value ||
        define.number == INT32_MIN || !detail::is_identifier(define.name))
      define.fixed_because = "it is no plain integer";
    if (equals == std::string::npos) define.fixed_because = "it has no value";
    bool is_repeated = false;
    for (const Define& earlier : defines) {
      if (earlier.name != define.name) continue;
      if (earlier.value != define.value) throw ParameterError(define.name + " is given two different values");
      is_repeated = true;
    }
    if (!is_repeated) defines.push_back(define);
  }
  return defines;
}

class FileReading {
 public:
  explicit FileReading(const ReadRequest& request)
      : file_{request.file, detail::naming_file(request.file, [&] { return detail::read_text(request.file); })},
        defines_(defines_of(request.defines)),
        undefined_(request.undefined.begin(), request.undefined.end()) {
    // Of the extensions, only Khronos's common ones are defined, so that no vendor's own code is chosen.
    options_ = detail::words_of(
        "-x cl -cl-std=CL1.2 -target spir64 -w -ferror-limit=5 -fbracket-depth=1000 -D__OPENCL_VERSION__=120 -Xclang "
        "-cl-ext=-all,+cl_khr_fp64,+cl_khr_fp16,+cl_khr_byte_addressable_store,+cl_khr_3d_image_writes,"
        "+cl_khr_global_int32_base_atomics,+cl_khr_global_int32_extended_atomics,+cl_khr_local_int32_base_atomics,"
        "+cl_khr_local_int32_extended_atomics,+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics");
    options_.insert(options_.end(), {"-isystem", KGEN_CLANG_HEADERS, "-include", prelude_name});
    for (const std::string& name : undefined_) {
      if (!detail::is_identifier(name)) throw ParameterError(cat({"-U ", name, ": write -U NAME"}));
    }
    for (const std::string& folder : request.folders) options_.insert(options_.end(), {"-I", folder});
  }

  std::unique_ptr<Unit> unit() {
    const Parse plain = parse([](std::size_t) { return false; });
    if (const std::string errors = plain.errors(); !errors.empty()) throw FileError(errors);
    const Preprocessed preprocessed(plain);
    for (Define& define : defines_) {
      const auto tested = preprocessed.tested.find(define.name);
      if (define.fixed_because.empty() && tested != preprocessed.tested.end()) define.fixed_because = tested->second;
    }
    for (const auto& [name, is_defined] : preprocessed.of_the_device)
      assumed_.push_back(name + (is_defined && undefined_.count(name) == 0 ? " is defined" : " is undefined"));
    const auto is_free = [&](std::size_t i) { return defines_[i].fixed_because.empty(); };
    if (!parse(is_free).errors().empty()) {
      for (std::size_t i = 0; i < defines_.size(); i++) {
        if (is_free(i) && !parse([&](std::size_t other) { return other == i; }).errors().empty())
          defines_[i].fixed_because = "## pastes it";
      }
    }
    const Parse marked = parse(is_free);
    if (const std::string errors = marked.errors(); !errors.empty()) throw FileError(errors);
    std::unique_ptr<Unit> made = empty_unit();
    const std::vector<std::string> hidden = Reader(marked, *made).hidden();
    if (hidden.empty()) return made;
    for (std::size_t i = 0; i < hidden.size(); i++)
      file_.text += cat({"\n\n__constant int ", hidden_prefix, std::to_string(i), "[] = {", hidden[i], "};"});
    options_.emplace_back("-ferror-limit=0");
    made = empty_unit();
    const Parse whole = parse(is_free);
    const Reader reader(whole, *made);
    return made;
  }

 private:
  static constexpr const char* prelude_name = "/the command line";

  [[nodiscard]] std::unique_ptr<Unit> empty_unit() const {
    auto made = std::make_unique<Unit>();
    made->file = made->file_names.insert(file_.name).first->c_str();
    made->defines = defines_;
    made->assumed = assumed_;
    return made;
  }

  [[nodiscard]] Parse parse(const std::function<bool(std::size_t)>& is_marked) const {
    std::string prelude =
        "#define reqd_work_group_size(...) reqd_work_group_size(__VA_ARGS__), annotate(#__VA_ARGS__)\n";
    for (const std::string& name : undefined_) prelude += cat({"#undef ", name, "\n"});
    for (std::size_t i = 0; i < defines_.size(); i++) {
      const Define& define = defines_[i];
      const std::string marked = cat({"(0*", std::to_string(first_mark + i), "+", define.value, ")"});
      prelude += cat({"#define ", define.name, " ", is_marked(i) ? marked : define.value, "\n\n"});
    }
    return {{file_, {prelude_name, prelude}}, options_};
  }

  TextFile file_;
  std::vector<Define> defines_;
  std::set<std::string> undefined_;
  std::vector<std::string> assumed_;
  std::vector<std::string> options_;
};

}  // namespace

std::unique_ptr<Unit> read_unit(const ReadRequest& request) { return FileReading(request).unit(); }

}  // namespace kgen::tools::importer
