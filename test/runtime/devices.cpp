#include "kgen/blocks.hpp"
#include "runtime/sources.hpp"
#include "support/device.hpp"
#include "support/locale.hpp"
#include "support/process.hpp"
#include "support/runner.hpp"

namespace runtime_tests::devices {

using kgen::DeviceError;
using kgen::DeviceInfo;
using kgen::ParameterError;
using namespace kgen::test;

inline DeviceInfo fake(const char* name, const char* platform, kgen::DeviceType type) {
  DeviceInfo info;
  info.name = name;
  info.platform = platform;
  info.type = type;
  return info;
}

std::size_t pick_among(const std::vector<DeviceInfo>& devices, const std::string& selector) {
  const ScopedVariable unset("KGEN_DEVICE", "");
  return kgen::detail::pick_device(
      devices.size(), [&](std::size_t i) { return devices[i]; }, selector);
}

TEST_CASE("a GPU on any platform comes first, unless a selector says otherwise") {
  const std::vector<DeviceInfo> devices = {
      fake("pthread-haswell", "Portable Computing Language", kgen::DeviceType::cpu),
      fake("GeForce RTX 4090", "NVIDIA CUDA", kgen::DeviceType::gpu),
      fake("H100", "NVIDIA CUDA", kgen::DeviceType::gpu)};
  const std::vector<std::pair<std::string, std::size_t>> picks = {
      {"", 1}, {"0", 0}, {" 2\r", 2}, {"CPU", 0}, {"gpu", 1}, {"4090", 1}, {"h100", 2}, {"PoCL", 0}, {"nvidia", 1}};
  for (const auto& pick : picks) CHECK_MESSAGE(pick_among(devices, pick.first) == pick.second, pick.first);
  CHECK(pick_among({devices[0]}, "") == 0);
  CHECK(mentions(refusal<DeviceError>([&] { return pick_among(devices, "9"); }), "2: H100 (NVIDIA CUDA)"));
  CHECK(mentions(refusal<DeviceError>([&] { return pick_among({}, ""); }), "apt install pocl-opencl-icd"));
}

TEST_CASE("a device without double or images refuses a source that needs them") {
  const DeviceInfo small = fake("Small", "", kgen::DeviceType::gpu);
  kgen::Source source = axpy_source();
  kgen::detail::BuiltProgram built;
  const auto load = [](const std::string&) {};
  const auto compile = [](const kgen::Source&, bool) { return std::string(); };
  const auto cause = [&] {
    return refusal<DeviceError>([&] { kgen::detail::build_for_opencl(small, source, {}, built, load, compile); });
  };
  source.entries[0].arguments[2].kind = kgen::ArgumentKind::image;
  CHECK(cause() == "Small has no images, and kernel 'axpy' takes one");
  source.extensions = {"cl_khr_fp64"};
  CHECK(cause() == "Small has no double precision (cl_khr_fp64)");
}

TEST_CASE("sub-groups are found in an extension or in a feature of OpenCL 3.0, and a way with shuffles comes first") {
  using kgen::SubGroupApi;
  using kgen::SubGroups;
  const auto found = [](int major, const std::string& extensions, kgen::DeviceType type = kgen::DeviceType::cpu) {
    DeviceInfo info;
    info.type = type;
    info.opencl_major = major;
    info.extensions = kgen::detail::words_of(extensions);
    return std::pair(info.target().sub_groups, info.target().sub_group_api);
  };
  CHECK(found(3, "__opencl_c_subgroups") == std::pair(SubGroups::khr, SubGroupApi::core));
  CHECK(found(3, "__opencl_c_subgroups cl_khr_subgroup_shuffle") ==
        std::pair(SubGroups::khr_shuffle, SubGroupApi::core));
  CHECK(found(1, "cl_intel_subgroups") == std::pair(SubGroups::khr_shuffle, SubGroupApi::intel));
  CHECK(found(2, "cl_khr_subgroups cl_intel_subgroups") == std::pair(SubGroups::khr_shuffle, SubGroupApi::intel));
  CHECK(found(2, "cl_khr_subgroups") == std::pair(SubGroups::khr, SubGroupApi::khr));
  const std::string both = "cl_khr_subgroups cl_khr_subgroup_shuffle cl_intel_subgroups";
  CHECK(found(3, both).second == SubGroupApi::khr);
  CHECK(found(3, both, kgen::DeviceType::gpu).second == SubGroupApi::intel);
  CHECK(found(1, "cl_khr_subgroups").first == SubGroups::none);
  CHECK(found(3, "cl_khr_subgroup_shuffle").first == SubGroups::none);
}

TEST_SUITE("device") {
  TEST_CASE("a queue's context stays usable, and goes once the queue has") {
    const cl::CommandQueue kept = kgen::make_queue();
    const cl::Context dropped = kgen::make_queue().getInfo<CL_QUEUE_CONTEXT>();
    kgen::make_queue();
    CHECK(dropped.getInfo<CL_CONTEXT_REFERENCE_COUNT>() == 1);
    cl_int status = CL_INVALID_VALUE;
    const cl::Buffer buffer(kept.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE, 4, nullptr, &status);
    CHECK(status == CL_SUCCESS);
  }

  TEST_CASE("every way to sub-groups that the device has shuffles and reduces") {
    kgen::Program program;
    auto& k = program.kernel("lanes", kgen::WorkGroup{16});
    const auto out = k.output("out", kgen::f64);
    const auto mine = k.let("mine", convert(k.local_id(0), kgen::f64));
    out[k.local_id(0)] = sub_group_shuffle_xor(k, "other", mine, 1);
    out[16 + k.local_id(0)] = convert(sub_group_reduce(k, "all", 1, kgen::Combine::add) - sub_group_size(k), kgen::f64);
    for (const auto& api : kgen::detail::sub_group_apis) {
      if (!device().has_extension(api.extension) || !device().has_extension(api.shuffle_extension)) continue;
      kgen::Target way = device().target();
      way.sub_group_api = api.api;
      std::vector<double> values(32, -1);
      Runner(generate(program, way)).run("", {values}, kgen::Grid(16));
      for (int i = 0; i < 16; ++i) CHECK_MESSAGE((values[i] == (i ^ 1) && values[16 + i] == 0), api.extension);
    }
    if (device().target().sub_groups != kgen::SubGroups::khr_shuffle) skip("the device has no OpenCL sub-groups");
  }

  TEST_CASE("a device's version does not depend on the locale") {
    const int major = device().opencl_major;
    const GermanNumbers german;
    CHECK(kgen::device_info(queue().getInfo<CL_QUEUE_DEVICE>()).opencl_major == major);
  }

  TEST_CASE("the selector overrides KGEN_DEVICE") {
    const ScopedVariable variable("KGEN_DEVICE", "abacus");
    CHECK(mentions(refusal<DeviceError>([] { return kgen::choose_device(); }), "'abacus' (from KGEN_DEVICE)"));
    CHECK(kgen::choose_device("0")() == kgen::all_devices().front()());
  }

  TEST_CASE("a device's description agrees with CLHPP's") {
    const cl::Device handle = queue().getInfo<CL_QUEUE_DEVICE>();
    CHECK(mentions(handle.getInfo<CL_DEVICE_NAME>(), device().name));
    CHECK(device().compute_units == handle.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());
    CHECK(device().local_bytes == handle.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>());
    CHECK(device().max_work_item_sizes[2] == handle.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>()[2]);
    CHECK((device().compute_capability > 0) == (device().platform == "NVIDIA CUDA"));
  }

  TEST_CASE("a source that cannot be built says why") {
    kgen::Source source = axpy_source();
    kgen::BuildOptions options;
    options.cache = false;
    const auto build = [&] { return kgen::Module(queue(), source, options); };
    SUBCASE("the compiler's log") {
      source.text += "void f() { undeclared_name = 1; }";
      CHECK(mentions(refusal<kgen::BuildError>(build), "undeclared_name"));
    }
    SUBCASE("an extension") {
      source.extensions = {"cl_kgen_absent"};
      CHECK(mentions(refusal<DeviceError>(build), "lacks the extension cl_kgen_absent"));
    }
    SUBCASE("the work-group") {
      source.entries[0].work_group = {{1024, 1024, 1}};
      CHECK(mentions(refusal<ParameterError>(build), "work-group of 1024 x 1024 x 1"));
    }
    SUBCASE("local memory, unless that check is off") {
      source.entries[0].local_bytes = device().local_bytes + 1;
      CHECK(mentions(refusal<ParameterError>(build), "bytes of local memory"));
      options.check_local_bytes = false;
      CHECK_NOTHROW(build());
    }
    SUBCASE("the language") {
      source.language = kgen::Language::cuda;
      CHECK(mentions(refusal<kgen::ArgumentError>(build), "kgen::cuda::Module"));
    }
  }
}

}  // namespace runtime_tests::devices
