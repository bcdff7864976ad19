// The trials of the instruction sets, what follows when they fail, and the switches.
#include "kgen/backends/ptx/assembler.hpp"
#include "kgen/backends/ptx/deferred.hpp"
#include "kgen/blas/gemm/chooser.hpp"
#include "kgen/runtime/program_cache.hpp"
#include "products.hpp"
#include "tools/vendors/described_device.hpp"

namespace tensor_test::fallbacks {

using kgen::detail::blas::gemm_trial;

kgen::DeviceInfo nvidia_gpu(int capability, const char* driver = "555.42.02") {
  kgen::DeviceInfo info = kgen::tools::described_gpu("A GPU", "NVIDIA Corporation", 132, 1024, 49152);
  info.compute_capability = capability;
  info.driver = driver;
  return info;
}

Instructions best_permitted(const kgen::DeviceInfo& on, Instructions most = Instructions::wgmma) {
  kgen::BlasOptions options;
  options.tensor_cores = most;
  const auto rows = kgen::detail::blas::permitted_rows(on, options, kgen::f16);
  return rows.empty() ? Instructions::portable : rows[0]->isa.permission();
}

TEST_CASE("the device, its driver and the options each limit the instruction set") {
  const kgen::test::ScopedVariable unset("KGEN_TENSOR_CORES", "");
  CHECK(best_permitted(nvidia_gpu(90)) == Instructions::wgmma);
  CHECK(best_permitted(nvidia_gpu(90, "550.54.15")) == Instructions::mma);
  CHECK(best_permitted(nvidia_gpu(80)) == Instructions::mma);
  CHECK(best_permitted(nvidia_gpu(120)) == Instructions::mma);
  CHECK(best_permitted(nvidia_gpu(75)) == Instructions::portable);
  const kgen::DeviceInfo radeon = kgen::tools::described_gpu("gfx1100", "AMD", 48, 256, 65536);
  CHECK(best_permitted(radeon) == Instructions::mma);
  CHECK(best_permitted(radeon, Instructions::portable) == Instructions::portable);
  CHECK(best_permitted(nvidia_gpu(90), Instructions::mma) == Instructions::mma);
  CHECK(best_permitted(nvidia_gpu(90), Instructions::portable) == Instructions::portable);
}

TEST_CASE("KGEN_TENSOR_CORES lowers the limit, and never raises it") {
  const auto under = [](const char* value, Instructions most = Instructions::wgmma) {
    const kgen::test::ScopedVariable variable("KGEN_TENSOR_CORES", value);
    return best_permitted(nvidia_gpu(90), most);
  };
  CHECK(under(" MMA ") == Instructions::mma);
  CHECK(under("off") == Instructions::portable);
  CHECK(under("0") == Instructions::portable);
  CHECK(under("wgmma", Instructions::mma) == Instructions::mma);
  CHECK_THROWS_WITH_AS(under("fast"), "KGEN_TENSOR_CORES is wgmma, mma or off, not 'fast'", kgen::ArgumentError);
}

TEST_CASE("the model's tiles fit in 48 KiB with mma, and on Hopper none is larger than its trial's") {
  namespace detail = kgen::detail::blas;
  Engine engine(std::make_shared<kgen::tools::DescribedDevice>(nvidia_gpu(90)), nullptr, {});
  detail::Plan plan(engine);
  const auto kib = [](const kgen::Source& source) { return source.entries[0].local_bytes / 1024; };
  for (const int architecture : {80, 90}) {
    for (const auto& [type, transposed] : {std::pair(kgen::f16, false), {kgen::f16, true}, {kgen::f64, false}}) {
      const kgen::MmaInstruction& row = kgen::mma_instruction(architecture, type);
      const Op op = transposed ? Op::transpose : Op::none;
      const detail::GemmProblem gemm{type, op, Op::none, 8192, 8192, 8192, 1, {}, {}, 0, {}};
      const auto way = fastest(plan, gemm, detail::offer_tensor_cores, architecture == 80 ? 1 : 0).way;
      const detail::TensorParameters p = dynamic_cast<const detail::TensorWay&>(*way).parameters;
      CHECK(&p.instruction(type) == &row);
      const std::size_t chosen = kib(kgen::generate(kgen::blas_kernels::gemm_tensor(type, p)));
      CHECK(chosen <= (architecture == 80 ? 48 : kib(gemm_trial(plan.device(), row).source)));
    }
  }
}

TEST_CASE("another vendor's row is used only once it has passed its trial") {
  std::string built;
  const auto radeon =
      std::make_shared<kgen::tools::DescribedDevice>(kgen::tools::described_gpu("gfx1100", "AMD", 48, 256, 65536),
                                                     [&](const kgen::Source& source) { built += source.text; });
  Engine engine(radeon, nullptr, {});
  const kgen::detail::blas::GemmProblem gemm{kgen::f16, Op::none,     Op::none,     512, 512,         512,
                                             1,         {{}, 0, 512}, {{}, 0, 512}, 0,   {{}, 0, 512}};
  kgen::detail::blas::Plan plan(engine);
  using kgen::detail::blas::offer_tensor_cores;
  CHECK_FALSE(plan_fastest(plan, gemm, offer_tensor_cores));  // a described device computes nothing
  CHECK(built.empty());
  const auto way = fastest(plan, gemm, offer_tensor_cores).way;
  kgen::detail::blas::TensorGemm(plan, gemm)
      .add_launches(dynamic_cast<const kgen::detail::blas::TensorWay&>(*way).parameters);
  CHECK(built.find("__builtin_amdgcn_wmma") != std::string::npos);
}

TEST_SUITE("device") {
  TEST_CASE("a tensor-core kernel that the device cannot run gives way to the next path") {
    if (instruction_sets().size() == 1) return kgen::test::skip("the device has no tensor cores");
    const auto short_of_registers = disguised_as();
    short_of_registers->work_items = 128;
    const Blas on = blas_on(short_of_registers);
    check_exactly<Half>(on, Op::transpose, Op::none, 4104, 4104, 136);
    CHECK(last_instructions(on) == Instructions::mma);
  }

  TEST_CASE("mma takes a stage fewer where the driver keeps some of the local memory") {
    if (device().compute_capability == 0 || instruction_sets().size() == 1)
      return kgen::test::skip("the device has no tensor cores of NVIDIA's");
    kgen::BlasOptions options;
    options.tensor_cores = Instructions::mma;
    for (const std::size_t added : {0, 4}) {
      const auto driver = disguised_as();
      driver->before_build = [&](const kgen::Source& source) {
        if (source.entries[0].local_bytes + added > 48 << 10) throw kgen::BuildError("too much shared data");
      };
      const Blas on = blas_on(driver, options);
      check_exactly<Half>(on, Op::transpose, Op::none, 4104, 4104, 136);
      CHECK(last_instructions(on) == Instructions::mma);
      CHECK(on.last_choice().settings.at("STAGES") == (added == 0 ? 3 : 2));
    }
  }

  TEST_CASE("each failed trial gives way to the next set, and the product is right") {
    const kgen::test::ScopedVariable unset("KGEN_TENSOR_CORES", "");
    for (const int failures : {1, 2}) {
      const auto hopper = disguised_as();
      hopper->described.name += " that fails " + std::to_string(failures);
      hopper->described.compute_capability = 90;
      hopper->described.driver = "555.42.02";
      hopper->trials_to_fail = failures;
      const bool mma_works = failures == 1 && instruction_sets().size() > 1;
      if (failures == 1 && !mma_works) continue;
      const Blas on = blas_on(hopper);
      check_exactly<Half>(on, Op::none, Op::none, 1032, 520, 264);
      CHECK(hopper->trials == 2);
      CHECK((on.last_choice().family == "gemm-tensor") == mma_works);
      CHECK(last_instructions(on) == (mma_works ? Instructions::mma : Instructions::portable));
    }
  }

  TEST_CASE("the trial of wgmma passes on Hopper alone") {
    const auto trial = gemm_trial(device(), kgen::mma_instruction(90, kgen::f16));
    CHECK(trial.passes_on(*real_device()) == (instruction_sets().back() == Instructions::wgmma));
  }

  TEST_CASE("the cache keeps Hopper's machine code, which multiplies") {
    if (kgen::test::on_cuda() || instruction_sets().back() != Instructions::wgmma || !KGEN_DETAIL_LOADS_ASSEMBLER)
      return kgen::test::skip("it needs Hopper through OpenCL");
    const kgen::test::FreshCache fresh;
    check_exactly<Half>(forced(Instructions::wgmma, {{"BM", 48}, {"STAGES", 11}}), Op::transpose, Op::none, 200, 72,
                        904);
    std::string kept;
    for (const auto& file : std::filesystem::directory_iterator(fresh.folder.path()))
      kept += kgen::test::read_file(file);
    CHECK(kept.find("\177ELF") != std::string::npos);
  }

  TEST_CASE("a tuning entry cannot bring back a set that is turned off") {
    kgen::BlasOptions options;
    options.tensor_cores = Instructions::portable;
    CHECK_THROWS_AS(check_exactly<Half>(forced(Instructions::mma, {}, options), Op::none, Op::none, 8, 8, 8),
                    kgen::ParameterError);
  }
}

TEST_CASE("deferred instructions trap until the PTX is retargeted") {
  const std::string ptx = ".target sm_90, texmode_independent\n" + kgen::detail::deferred("wgmma.fence.sync.aligned;");
  CHECK(ptx.find("\ntrap; //") != std::string::npos);
  CHECK(kgen::detail::retargeted(ptx) == ".target sm_90a, texmode_independent\nwgmma.fence.sync.aligned;\n");
  CHECK_THROWS_AS(kgen::detail::retargeted(".target sm_80\n"), kgen::BuildError);
}

TEST_CASE("cached machine code is loaded as it is, unless the driver refuses it or the caller edits PTX") {
  const kgen::test::FreshCache fresh;
  const kgen::DeviceInfo hopper = nvidia_gpu(90);
  kgen::Source source;
  source.text = kgen::detail::deferred("wgmma.fence.sync.aligned;");
  const std::string code = "\177ELF .target sm_90";
  const auto loaded = [&](const kgen::BuildOptions& options, bool takes_code) {
    kgen::detail::CacheSlot(hopper, source, {}).store(code);
    std::string last;
    kgen::detail::BuiltProgram built;
    const auto load = [&](const std::string& binary) {
      if (binary == code && !takes_code) throw kgen::BuildError("refused");
      last = binary;
    };
    const auto compile = [](const kgen::Source&, bool) { return std::string(".target sm_90 and no module"); };
    kgen::detail::build_for_opencl(hopper, source, options, built, load, compile);
    return last;
  };
  CHECK(loaded({}, true) == code);
  CHECK(loaded({}, false) == ".target sm_90a and no module");
  kgen::BuildOptions editing;
  editing.edit_binary = [](const std::string& ptx) { return ptx + ", edited"; };
  CHECK(loaded(editing, true) == ".target sm_90a and no module, edited");
}

}  // namespace tensor_test::fallbacks
