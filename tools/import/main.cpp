// kgen-import: turns OpenCL C into kgen's C++, checks it, and tunes it.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include "kgen/generate.hpp"
#include "tools/compare/flags.hpp"
#include "tools/import/findings.hpp"
#include "tools/import/translator.hpp"
#include "tools/import/tuning.hpp"
#include "tools/import/writer.hpp"

namespace kgen::tools::importer {
namespace {

class ImportCommand {
 public:
  ImportCommand() {
    common_.declare(app_);
    app_.add_option("FILE", request_.file, "OpenCL C 1.2");
    app_.add_option("-D,--define", request_.defines, "A macro. An integer becomes a parameter")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    app_.add_option("-U,--undefine", request_.undefined, "A macro that your device lacks, such as cl_khr_fp16")
        ->type_name("NAME")
        ->allow_extra_args(false);
    app_.add_option("-I,--include", request_.folders, "Where #include looks")
        ->type_name("FOLDER")
        ->allow_extra_args(false);
    app_.add_option("-o,--output", cpp_file_, "Write the C++ here, and not to standard output")->type_name("FILE.cpp");
    app_.add_option("--opencl", opencl_file_, "Write the OpenCL C that the C++ would print")->type_name("FILE.cl");
    CLI::Option* const check =
        app_.add_flag("--check", checks_, "Look for bad indices, barriers and races. The status is 1 if there are any");
    app_.add_flag("--undecided", lists_doubts_, "Also list what the checks could not decide")->needs(check);
    CLI::Option* const tune =
        app_.add_flag("--tune", tunes_, "Make the fastest values of the parameters their defaults")->excludes(check);
    app_.add_option("--budget", tuning_.budget_seconds, "The seconds to tune for (60)")->needs(tune);
    launch_.declare(launch_app_);
    for (const char* name : {"--global", "--local", "--kernel", "--arg", "--size", "--data", "--type", "--plan",
                             "--ulps", "--absolute", "--device"}) {
      const CLI::Option* const own = launch_app_.get_option(name);
      CLI::Option* const option =
          app_.add_option(own->get_name(false, true), launch_options_[name], own->get_description());
      option->type_name(own->get_type_name())->allow_extra_args(false)->group("The launch, as kgen-compare takes it");
      if (!detail::lists(" --local --kernel ", name)) option->needs(tune);
    }
  }

  int run(int argc, char** argv) {
    detail::parse_command_line(app_, argc, argv);
    if (const std::string answer = common_.answer(app_); !answer.empty()) {
      std::cout << answer;
      return 0;
    }
    if (request_.file.empty()) throw ParameterError("name an OpenCL C file; --help shows the options");
    if (!checks_ && !tunes_ && !(launch_options_["--local"].empty() && launch_options_["--kernel"].empty()))
      throw ParameterError("--local and --kernel need --check or --tune");
    for (const std::string& output : {cpp_file_, opencl_file_}) {
      std::error_code absent;
      if (std::filesystem::equivalent(output, request_.file, absent))
        throw ParameterError(output + " is the file to import");
    }
    if (!cpp_file_.empty() && cpp_file_ == opencl_file_) throw ParameterError("--output and --opencl name one file");

    const std::unique_ptr<Unit> unit = read_unit(request_);
    Macros macros;
    for (const Define& define : unit->defines) macros[define.name] = define.value;
    const int status = checks_ ? report(translate(*unit), macros) : 0;
    if (!checks_ || !cpp_file_.empty() || !opencl_file_.empty()) write_out(translate(*unit), macros);
    if (!std::cout.flush()) throw FileError("cannot write the output");
    return status;
  }

 private:
  int report(Script script, const Macros& macros) {
    Scene scene;
    for (const std::string& sides : launch_options_["--local"])
      scene.group = tools::compare::Formula::sizes(sides, macros);
    if (scene.group.size() > 3) throw ParameterError("a work-group has one to three dimensions");
    keep_named_kernels(script);
    const Findings found = check(script, scene);
    for (const Undecided& mistake : found.mistakes) std::cout << finding_text(mistake) << "\n";
    for (const Undecided& doubt : lists_doubts_ ? found.doubts : std::vector<Undecided>())
      std::cout << finding_text(doubt) << " (undecided)\n";
    const auto counted = [](std::size_t count, const char* noun) {
      return cat({std::to_string(count), " ", noun, count == 1 ? "" : "s"});
    };
    std::cout << request_.file << ": " << counted(found.mistakes.size(), "mistake") << " in "
              << counted(found.kernels, "kernel");
    if (!lists_doubts_ && !found.doubts.empty())
      std::cout << "; --undecided lists " << counted(found.doubts.size(), "open question");
    std::cout << "\n";
    return found.mistakes.empty() ? 0 : 1;
  }

  void keep_named_kernels(Script& script) {
    std::vector<std::string> kernels;
    for (const TermPtr& each : script.body) {
      if (each->is(Cpp::block)) kernels.push_back(each->text);
    }
    std::set<std::string> named;
    for (const std::string& name : launch_options_["--kernel"])
      named.insert(kernels[detail::find_name<ParameterError>("kernel", name, kernels)]);
    const auto is_other = [&](const TermPtr& each) {
      return each->is(Cpp::block) && !named.empty() && named.count(each->text) == 0;
    };
    script.body.erase(std::remove_if(script.body.begin(), script.body.end(), is_other), script.body.end());
  }

  void write_out(Script script, const Macros& macros) {
    for (const Undecided& mistake : check(script).mistakes) {
      if (!checks_) std::cerr << finding_text(mistake) << " (the import turns this check off there)\n";
    }
    for (const std::string& warning : script.warnings) std::cerr << "kgen-import: " << warning << "\n";
    if (tunes_) {
      script.notes.push_back(tuned(script, macros));
      std::cerr << script.notes.back() << "\n";
    }
    const std::string opencl = opencl_file_.empty() ? "" : to_opencl(rehearsed(script));
    const std::string cpp = cpp_text(script);
    if (!opencl_file_.empty()) write(opencl_file_, opencl);
    if (!cpp_file_.empty()) write(cpp_file_, cpp);
    if (cpp_file_.empty() && opencl_file_.empty()) std::cout << cpp;
  }

  std::string tuned(Script& script, const Macros& macros) {
    if (script.parameters.empty())
      throw ParameterError(detail::joined(script.notes, " ") + (script.notes.empty() ? "" : " ") +
                           "--tune needs a parameter, from -D NAME=INTEGER");
    std::vector<std::string> words{"kgen-import", request_.file, request_.file};
    for (const std::string& folder : request_.folders) words.push_back("--include=" + folder);
    for (const auto& [name, values] : launch_options_) {
      for (const std::string& value : values) words.push_back(cat({name, "=", value}));
    }
    std::vector<const char*> pointers;
    for (const std::string& word : words) pointers.push_back(word.c_str());
    detail::parse_command_line(launch_app_, static_cast<int>(pointers.size()), pointers.data());
    tuning_.progress = &std::cerr;
    return tune_script(script, launch_.request(), macros, launch_.device, tuning_);
  }

  static void write(const std::string& file, const std::string& text) {
    std::ofstream stream(file, std::ios::binary);
    if (!(stream << text << std::flush)) throw FileError(cat({file, ": cannot write it: ", std::strerror(errno)}));
  }

  CLI::App app_{"Turns OpenCL C into a C++ program that describes it in kgen's DSL.", "kgen-import"};
  CLI::App launch_app_;
  detail::CommonFlags common_;
  tools::compare::Flags launch_;
  std::map<std::string, std::vector<std::string>> launch_options_;
  ReadRequest request_;
  TuningOptions tuning_;
  std::string cpp_file_;
  std::string opencl_file_;
  bool checks_ = false;
  bool lists_doubts_ = false;
  bool tunes_ = false;
};

}  // namespace
}  // namespace kgen::tools::importer

int main(int argc, char** argv) {
  try {
    return kgen::tools::importer::ImportCommand().run(argc, argv);
  } catch (const kgen::Error& error) {
    std::cerr << "kgen-import: " << error.what() << "\n";
    return 2;
  }
}
