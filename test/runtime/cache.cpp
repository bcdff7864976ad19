#include <future>

#include "kgen/runtime/program_cache.hpp"
#include "runtime/sources.hpp"
#include "support/device.hpp"
#include "support/process.hpp"

namespace runtime_tests::cache {

namespace fs = std::filesystem;
using kgen::detail::DiskCache;
using namespace kgen::test;
using Floats = std::vector<float>;

inline std::vector<fs::path> files_in(const fs::path& folder) { return {fs::directory_iterator(folder), {}}; }

/// The same kernel under a key that the cache in memory has not seen.
inline kgen::Source tagged(const std::string& tag) {
  kgen::Source source = axpy_source();
  source.text += "\n// " + tag + "\n";
  return source;
}

inline bool runs_right(const cl::CommandQueue& on, const kgen::Module& module) {
  Floats y(4, 1);
  const cl::Buffer buffer(on, y.begin(), y.end(), false);
  module.kernel()(on, {4, 2.0F, buffer, buffer});
  cl::copy(on, buffer, y.begin(), y.end());
  return y == Floats(4, 3);
}

TEST_CASE("a truncated, altered or foreign file counts as absent") {
  const TemporaryFolder folder;
  const DiskCache cache(folder.path(), 1000);
  const std::string binary("bin\0ary\n", 8);
  cache.store("key\n", binary);
  const fs::path path = files_in(folder.path()).at(0);
  const std::string whole = read_file(path);
  CHECK(cache.find("key\n") == binary);
  for (std::size_t i = 0; i < whole.size(); ++i) {
    write_file(path, whole.substr(0, i));
    CHECK_FALSE(cache.find("key\n"));
    write_file(path, std::string(whole).replace(i, 1, "?"));
    CHECK_FALSE(cache.find("key\n"));
  }
  fs::remove(path);
  cache.store("other", binary);
  fs::rename(files_in(folder.path()).at(0), path);
  CHECK_FALSE(cache.find("key\n"));
}

TEST_CASE("the disk cache drops what was used longest ago, and no file of the user's") {
  const TemporaryFolder folder;
  write_file(folder / "notes.txt", std::string(5000, 'n'));
  const DiskCache cache(folder.path(), 2500);
  const std::string binary(1000, 'b');
  cache.store("a", binary);
  cache.store("b", binary);
  for (const fs::path& file : files_in(folder.path())) {
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
  }
  CHECK(cache.find("a"));
  cache.store("c", binary);
  cache.store("too large", std::string(2500, 'b'));
  CHECK((cache.find("a") && !cache.find("b") && cache.find("c")));
  CHECK(files_in(folder.path()).size() == 3);
  CHECK(fs::exists(folder / "notes.txt"));
}

TEST_CASE("a reader sees a whole binary while writers replace it") {
  const TemporaryFolder folder;
  const DiskCache cache(folder.path(), 1 << 20);
  const auto write_and_read = [&](char letter) {
    int whole = 0;
    for (int i = 0; i < 100; ++i) {
      cache.store("key", std::string(20000, letter));
      const std::string found = cache.find("key").value_or("");
      whole += found == std::string(20000, 'a') || found == std::string(20000, 'b') ? 1 : 0;
    }
    return whole;
  };
  auto other = std::async(std::launch::async, write_and_read, 'a');
  CHECK(write_and_read('b') == 100);
  CHECK(other.get() == 100);
  CHECK(files_in(folder.path()).size() == 1);
}

TEST_CASE("the cache in memory is bounded") {
  kgen::detail::MemoryCache cache(25);
  for (const char* key : {"a", "a", "b", "c"}) cache.store(key, "ten bytes.");
  CHECK((!cache.find("a") && cache.find("b") && cache.find("c")));
}

TEST_CASE("the key holds the source, the options, the device and the driver") {
  const FreshCache fresh;
  kgen::DeviceInfo info;
  kgen::Source source = tagged("key");
  const auto hits = [&] { return kgen::detail::CacheSlot(info, source, {}).load_with([](const std::string&) {}); };
  for (std::string* part : {&source.text, &source.build_options, &info.name, &info.platform, &info.driver}) {
    kgen::detail::CacheSlot(info, source, {}).store("binary");
    CHECK(hits());
    *part += "x";
    CHECK_FALSE(hits());
  }
  kgen::detail::CacheSlot(info, source, {}).store("binary");
  const ScopedVariable flags("POCL_EXTRA_BUILD_FLAGS", "-DOTHER");
  CHECK_FALSE(hits());
}

TEST_CASE("a build that may read a file is never cached, however it names the file") {
  const FreshCache fresh;
  const auto is_cached = [](const std::string& text, const std::string& options) {
    kgen::Source source;
    source.text = text;
    source.build_options = options;
    return kgen::detail::CacheSlot({}, source, {}).is_enabled();
  };
  for (const char* text :
       {"#include <a>", "  #\t include <a>", "#/* */include <a>", "#/*\n*/ include <a>", "#\\\ninclude <a>",
        "#inc\\ \r\nlude <a>", "%:include <a>", "%\\\n:include <a>", "?\?=include <a>", "#in?\?/\nclude <a>",
        "#include_next <a>", "#import <a>", "#embed <a>", "#if __has_include(<a>)"}) {
    CHECK_FALSE_MESSAGE(is_cached(text, ""), text);
  }
  for (const char* options : {"-include a.h", "-w --pre-include=a.h", "-imacros a.h", "@more", "-Wp,-include,a.h",
                              "-Xclang -include", "\"-include\" a.h", "-I ."}) {
    CHECK_FALSE_MESSAGE(is_cached("", options), options);
  }
  CHECK(is_cached("// These include embeddings\n#pragma unroll\n#define embed 1", "-D A=1 -cl-std=CL3.0 -w -Werror"));
  CHECK(is_cached("", "--use_fast_math --maxrregcount=64"));
}

TEST_CASE("the cache's settings come from the environment") {
  using kgen::detail::cache_folder;
  const ScopedVariable own("KGEN_CACHE_DIR", "");
  const ScopedVariable home("HOME", "/home/user");
  const auto with = [](const char* name, const char* value, auto read) {
    const ScopedVariable variable(name, value);
    return read();
  };
  CHECK(with("XDG_CACHE_HOME", "/xdg", cache_folder) == "/xdg/kgen");
  CHECK(with("XDG_CACHE_HOME", "relative", cache_folder) == "/home/user/.cache/kgen");
  CHECK(with("KGEN_CACHE", " OFF", kgen::detail::cache_mode) == kgen::detail::CacheMode::off);
  CHECK(with("KGEN_CACHE_MB", "3", kgen::detail::cache_limit_bytes) == 3 << 20);
  CHECK_THROWS_WITH(with("KGEN_CACHE", "of", kgen::detail::cache_mode), "KGEN_CACHE is on, off or memory, not 'of'");
  CHECK_THROWS_AS(with("KGEN_CACHE_MB", "-1", kgen::detail::cache_limit_bytes), kgen::ArgumentError);
}

TEST_CASE("child: build through the cache" * doctest::test_suite("child")) {
  const kgen::Module module(queue(), tagged("processes"));
  CHECK(runs_right(queue(), module));
  std::cout << (module.from_cache() ? "<loaded>" : "<compiled>");
}

TEST_SUITE("device") {
  TEST_CASE("a second process builds nothing, unless the file is damaged or the cache is off") {
    const FreshCache fresh;
    const auto child = [](const std::string& variables = "") {
      const CommandResult result = run_command(variables + this_program() + " --test-case='child: build*'");
      CHECK_MESSAGE(result.status == 0, result.out, result.err);
      return result.out;
    };
    CHECK(mentions(child("KGEN_CACHE=memory "), "<compiled>"));
    CHECK(files_in(fresh.folder.path()).empty());
    CHECK(mentions(child(), "<compiled>"));
    CHECK(mentions(child(), "<loaded>"));
    CHECK(mentions(child("KGEN_CACHE=off "), "<compiled>"));
    const fs::path file = files_in(fresh.folder.path()).at(0);
    CHECK(mentions(child("KGEN_CACHE_DIR=" + shell_word(file / "no folder can be here") + " "), "<compiled>"));
    fs::resize_file(file, fs::file_size(file) - 100);
    CHECK(mentions(child(), "<compiled>"));
    CHECK(mentions(child(), "<loaded>"));
  }

  TEST_CASE("an edited header is read again") {
    const FreshCache fresh;
    const TemporaryFolder headers;
    kgen::Source source = axpy_source();
    source.text = "#  include \"" + (headers / "sign.h").string() + "\"\n" + source.text;
    source.text.replace(source.text.find("i < n"), 5, "i < SIGN n");
    for (const std::string sign : {"-", "+"}) {
      write_file(headers / "sign.h", "#define SIGN " + sign + "\n");
      CHECK(runs_right(queue(), kgen::Module(queue(), source)) == (sign == "+"));
    }
  }

  TEST_CASE("a binary that the driver refuses is rebuilt from source") {
    const FreshCache fresh;
    const kgen::Source source = tagged("foreign");
    kgen::detail::CacheSlot(device(), source, {}).store("a binary for some other device");
    const kgen::Module rebuilt(queue(), source);
    CHECK_FALSE(rebuilt.from_cache());
    CHECK(runs_right(queue(), rebuilt));
    CHECK(kgen::Module(queue(), source).from_cache());
  }

  TEST_CASE("two threads with two contexts compile once on a cold cache") {
    const FreshCache fresh;
    const auto work = [] {
      const cl::CommandQueue own = kgen::make_queue();
      const kgen::Module module(own, tagged("threads"));
      return std::pair(module.from_cache(), runs_right(own, module));
    };
    auto other = std::async(std::launch::async, work);
    const auto first = work();
    const auto second = other.get();
    CHECK(first.first != second.first);
    CHECK((first.second && second.second));
  }

  TEST_CASE("nothing holds a context once its modules are gone") {
    const FreshCache fresh;
    for (int round = 0; round < 3; ++round) {
      const cl::CommandQueue own = kgen::make_queue();
      const cl::Context handle = own.getInfo<CL_QUEUE_CONTEXT>();
      const cl_uint before = handle.getInfo<CL_CONTEXT_REFERENCE_COUNT>();
      cl::Program program = kgen::Module(own, tagged("contexts")).program();
      CHECK(program.getInfo<CL_PROGRAM_REFERENCE_COUNT>() == 1);
      program = cl::Program();
      CHECK(handle.getInfo<CL_CONTEXT_REFERENCE_COUNT>() == before);
    }
  }

  TEST_CASE("an edited binary is what runs, from the compiler and from the cache") {
    const FreshCache fresh;
    kgen::Source idle = tagged("edited");
    idle.text.replace(idle.text.find("i < n"), 5, "n < 0");
    const auto binaries = kgen::Module(queue(), axpy_source()).program().getInfo<CL_PROGRAM_BINARIES>();
    kgen::BuildOptions options;
    options.edit_binary = [&](const std::string&) { return std::string(binaries[0].begin(), binaries[0].end()); };
    for (const bool cached : {false, true}) {
      const kgen::Module edited(queue(), idle, options);
      CHECK(edited.from_cache() == cached);
      CHECK(runs_right(queue(), edited));
    }
    CHECK_FALSE(runs_right(queue(), kgen::Module(queue(), idle)));
    options.edit_binary = [](const std::string&) { return "what no driver takes"; };
    CHECK_THROWS_AS(kgen::Module(queue(), idle, options), kgen::BuildError);
  }
}

}  // namespace runtime_tests::cache
