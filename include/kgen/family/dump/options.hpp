// The dump command line's options.
#pragma once

#include <string>
#include <vector>

#include "kgen/family/dump/command_line.hpp"
#include "kgen/family/typed_text.hpp"
#include "kgen/ir/target.hpp"

namespace kgen::detail {

struct DumpOptions {
  std::vector<std::string> words;  // the kernel, then settings
  std::vector<std::string> defines;
  std::vector<std::string> precisions;
  std::string language = "opencl";
  int warp_size = Target().warp_size;
  std::string vendor;
  // Positive for --x, negative for --no-x, and zero to follow the vendor.
  int expand = 0;
  int mad = 0;
  int inline_helpers = 0;
  int attribute_first = 0;
  int work_group_size = 0;
  CommonFlags flags;
  bool list = false;
  bool json = false;
  bool undecided = false;
  bool line_directives = false;
  std::vector<std::string> tuning_files;
  std::string device;
  std::string shape;
  std::string variant;

  void declare(CLI::App& app) {
    flags.declare(app);
    app.add_option("KERNEL", words, "A kernel, then its parameters as NAME=VALUE")->type_name("[NAME=VALUE]");
    app.add_flag("--list", list, "List the kernels and their parameters");
    app.add_option("-D", defines, "The same as NAME=VALUE")->type_name("NAME=VALUE")->allow_extra_args(false);
    app.add_option("-p,--precision", precisions, "Float (the default), double, half, complex float or complex double")
        ->type_name("s|d|h|c|z")
        ->allow_extra_args(false);
    app.add_option("--target", language, "The language to print")->type_name(joined(language_names(), "|"));
    app.add_option("--warp-size", warp_size, "The lanes of a warp")->type_name("32|64");
    app.add_flag("--json", json, "Print JSON: the source, with its entry points, arguments and launch sizes");
    app.add_flag("--undecided", undecided, "Print what the checks could not decide, in place of the source");

    app.add_flag("--line-directives", line_directives, "Print #line, so that a compiler's errors name the C++ lines");
    const auto quirk = [&](const std::string& name, int& value, const char* meaning) {
      app.add_flag("--" + name + ",!--no-" + name, value, meaning)->group("Compiler quirks");
    };
    app.add_option("--vendor", vendor, "Take their defaults for this vendor's GPUs: nvidia, amd, intel, arm, qualcomm")
        ->group("Compiler quirks");
    quirk("expand", expand, "Fold constants, unroll loops, and turn register arrays into scalars");
    quirk("mad", mad, "Print multiply-adds as mad()");
    quirk("inline", inline_helpers, "Mark helper functions inline");
    quirk("attribute-first", attribute_first, "Put __attribute__ before __kernel");
    quirk("required-work-group-size", work_group_size, "Print reqd_work_group_size, or CUDA's launch bounds");

    CLI::Option* const tuning =
        app.add_option("--tuning", tuning_files, "Take parameters from kgen's or CLBlast's file");
    tuning->type_name("FILE")->allow_extra_args(false)->group("Tuning");
    app.add_option("--device", device, "Its entry for the device whose name holds this")
        ->needs(tuning)
        ->group("Tuning");
    app.add_option("--shape", shape, "Its entry for this shape")->type_name("MxNxK")->needs(tuning)->group("Tuning");
    app.add_option("--variant", variant, "Its entry for these transpositions, such as NT")
        ->needs(tuning)
        ->group("Tuning");
  }

  [[nodiscard]] Target target() const {
    Target result = Target::for_vendor(vendor);
    if (!vendor.empty()) refuse_unknown_vendor();
    result.language =
        languages[find_name<ParameterError>("target", joined(words_of(language), ""), language_names())].language;
    result.warp_size = warp_size;
    result.line_directives = line_directives;
    if (expand != 0) result.style = expand > 0 ? Style::expanded : Style::readable;
    if (mad != 0) result.use_mad = mad > 0;
    if (inline_helpers != 0) result.inline_helpers = inline_helpers > 0;
    if (attribute_first != 0) result.attribute_first = attribute_first > 0;
    if (work_group_size != 0) result.require_work_group_size = work_group_size > 0;
    return result;
  }

 private:
  static std::vector<std::string> language_names() { return texts_of(languages, &LanguageFacts::name); }

  /// `for_vendor` gives plain defaults for a name that it does not know, which would hide a misspelling.
  void refuse_unknown_vendor() const {
    const std::vector<std::string> known{
        "nvidia", "amd", "intel", "arm", "qualcomm", "apple", "advanced micro devices"};
    for (const std::string& name : known) {
      if (folded(vendor).rfind(name, 0) == 0) return;
    }
    find_name<ParameterError>("vendor", vendor, {known.begin(), known.end() - 1});
  }
};

}  // namespace kgen::detail
