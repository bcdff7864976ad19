// Device limits, and the checks over whole families.
#include "kgen/kernels/catalogue.hpp"
#include "kgen/kernels/check_family.hpp"
#include "kgen/passes/checked/source.hpp"
#include "passes/sketch.hpp"
#include "support/compilers.hpp"
#include "support/device.hpp"
#include "support/process.hpp"

namespace kgen::test::families {

DeviceInfo small_device() {
  DeviceInfo device;
  device.name = "Small";
  device.max_work_group_size = 128;
  device.max_work_item_sizes = {128, 128, 1};
  device.local_bytes = 1024;
  return device;
}

struct StagingParameters {
  KGEN_PARAMETERS((int, items, "ITEMS", 64, tuned(32, 64, 128, 256), "Work-items"),
                  (int, room, "ROOM", 64, tuned(64, 256), "Elements"))
};

const int kernel_line = __LINE__ + 3;
Program staging(Type real, const StagingParameters& p) {
  Program program;
  Builder& k = program.kernel("staging", WorkGroup{p.items});
  k.local_tile("tile", real, p.room)[k.local_id(0)] = 0;
  return program;
}

TEST_CASE("a work-group or local memory past the device's limits is refused at the kernel's line") {
  const auto refusal = [](Type real, StagingParameters p) {
    return refusal_of<ParameterError>([&] { check_limits(small_device(), generate(staging(real, p))); });
  };
  const std::string place = __FILE__ ":" + std::to_string(kernel_line) + ": kernel 'staging' ";
  CHECK(refusal(f32, {256, 256}) ==
        place + "has a work-group of 256 x 1 x 1, but Small allows 128 work-items, within 128 x 128 x 1");
  CHECK(refusal(f64, {64, 256}) == place + "needs 2048 bytes of local memory, but Small has 1024");
  CHECK(refusal(f32, {128, 256}) == "nothing was refused");
}

TEST_CASE("one call checks every variant of a family") {
  const Family family("staging", "", {f32, f64}, staging);
  FamilyCheckOptions options;
  options.device = small_device();
  const FamilyReport report = check_family(family, options);
  CHECK(report.variants == 16);
  CHECK(report.too_large.size() == 5);
  REQUIRE(report.mistakes.size() == 4);
  CHECK(report.mistakes[0].settings == Settings{{"ITEMS", 128}, {"ROOM", 64}});
  CHECK(report.mistakes[0].message.find(":" + std::to_string(kernel_line + 1) + ": index 64 is outside 'tile'") !=
        std::string::npos);
  CHECK(check_family(family, {{{"room", 256}}}).mistakes.empty());
  CHECK(check_family(family, {{}, 3}).variants == 6);
  CHECK_THROWS_AS(check_family(family, {{{"room", -1}}}), ParameterError);
}

TEST_CASE("no kernel of the catalogue raises an alarm") {
  if (variable_is("KGEN_TEST_QUICK_SANITIZERS", "1"))
    return skip("the catalogue's false alarms take a minute under the sanitizers: scripts/test-full runs them there");
  for (const Family& family : kernels::catalogue()) {
    for (const Language language : {Language::opencl, Language::cuda}) {
      const std::size_t sample = (sweeping() ? 300 : 1) * (language == Language::opencl ? 2 : 1);
      for (const FamilyReport::Fault& fault : check_family(family, {{}, sample, {language}}).mistakes) {
        std::string settings;
        for (const auto& [name, value] : fault.settings) settings += " " + name + "=" + std::to_string(value);
        FAIL_CHECK(family.name(), " in ", fault.precision.name(), settings, ": ", fault.message);
      }
    }
    CHECK_NOTHROW(static_cast<void>(family.generate(family.precisions().front())));
  }
}

TEST_CASE_FIXTURE(Sketch, "the checked mode asks a compiler to unroll nothing") {
  k.unroll("_w", 8, [&](Value w) { out[gid] += w; });
  k.for_("i", 0, n, [&](Value i) { out[gid] += i; }).unroll_by(4);
  CHECK(to_opencl(program).find("#pragma unroll 4") != std::string::npos);
  CHECK(detail::checking::CheckedSource(program, {}).source.text.find("#pragma unroll") == std::string::npos);
}

TEST_CASE("every kernel of the catalogue compiles with run-time checks") {
  if (!have_program("clang")) return;
  std::vector<std::string> sources;
  for (const Family& family : kernels::catalogue()) {
    const Program program = family.program(family.precisions().back());
    const detail::checking::CheckedSource checked(program, {});
    sources.push_back(checked.source.text);
    CHECK_FALSE(checked.sites.sites.empty());
  }
  CHECK(clang_complaints(sources) == "");
}

}  // namespace kgen::test::families
