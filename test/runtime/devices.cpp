#include "runtime/sources.hpp"
#include "support/device.hpp"
#include "support/process.hpp"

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

TEST_CASE("a GPU on any platform comes first, unless a selector says otherwise") {
  const std::vector<DeviceInfo> devices = {
      fake("pthread-haswell", "Portable Computing Language", kgen::DeviceType::cpu),
      fake("GeForce RTX 4090", "NVIDIA CUDA", kgen::DeviceType::gpu),
      fake("H100", "NVIDIA CUDA", kgen::DeviceType::gpu)};
  const std::vector<std::pair<std::string, std::size_t>> picks = {
      {"", 1}, {"0", 0}, {" 2\r", 2}, {"CPU", 0}, {"gpu", 1}, {"4090", 1}, {"h100", 2}, {"PoCL", 0}, {"nvidia", 1}};
  for (const auto& pick : picks)
    CHECK_MESSAGE(kgen::detail::pick_device(devices, pick.first) == pick.second, pick.first);
  CHECK(kgen::detail::pick_device({devices[0]}, "") == 0);
  CHECK(
      mentions(refusal<DeviceError>([&] { return kgen::detail::pick_device(devices, "9"); }), "2: H100 (NVIDIA CUDA)"));
  CHECK(
      mentions(refusal<DeviceError>([&] { return kgen::detail::pick_device({}, ""); }), "apt install pocl-opencl-icd"));
}

TEST_CASE("a device without double or images refuses a source that needs them") {
  const DeviceInfo small = fake("Small", "", kgen::DeviceType::gpu);
  kgen::Source source = axpy_source();
  const auto cause = [&] { return refusal<DeviceError>([&] { kgen::detail::check_features(small, source); }); };
  source.entries[0].arguments[2].kind = kgen::ArgumentKind::image;
  CHECK(cause() == "Small has no images, and kernel 'axpy' takes one");
  source.extensions = {"cl_khr_fp64"};
  CHECK(cause() == "Small has no double precision (cl_khr_fp64)");
}

TEST_SUITE("device") {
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
