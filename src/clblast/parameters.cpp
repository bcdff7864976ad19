// The parameters of CLBlast's kernels. Programs set and read them, so they are checked and kept, but no kernel uses
// them.
#include <map>
#include <mutex>
#include <tuple>

#include "kgen/support/callback.hpp"
#include "src/clblast/status.hpp"

namespace kgen::drop_in {
namespace {

/// Values that CLBlast would accept too, since a program may save them for it.
Parameters default_parameters(const std::string& kernel) {
  const Parameters direct{{"WGD", 8},  {"MDIMCD", 8}, {"NDIMCD", 8}, {"MDIMAD", 8}, {"NDIMBD", 8},
                          {"KWID", 1}, {"VWMD", 1},   {"VWND", 1},   {"PADA", 0},   {"PADB", 0}};
  const std::map<std::string, Parameters> kernels{
      {"Xaxpy", {{"WGS", 64}, {"WPT", 1}, {"VW", 1}}},
      {"Xdot", {{"WGS1", 64}, {"WGS2", 64}}},
      {"Xgemv", {{"WGS1", 64}, {"WPT1", 1}}},
      {"XgemvFast", {{"WGS2", 64}, {"WPT2", 1}, {"VW2", 1}}},
      {"XgemvFastRot", {{"WGS3", 16}, {"WPT3", 8}, {"VW3", 1}}},
      {"Xger", {{"WGS1", 8}, {"WGS2", 8}, {"WPT", 1}}},
      {"Xgemm",
       {{"GEMMK", 0},
        {"MWG", 32},
        {"NWG", 32},
        {"KWG", 16},
        {"MDIMC", 8},
        {"NDIMC", 8},
        {"MDIMA", 8},
        {"NDIMB", 8},
        {"KWI", 1},
        {"VWM", 1},
        {"VWN", 1},
        {"STRM", 0},
        {"STRN", 0},
        {"SA", 0},
        {"SB", 0},
        {"KREG", 1}}},
      {"XgemmDirect", direct},
      {"Xconvgemm", direct},
      {"Copy", {{"COPY_DIMX", 8}, {"COPY_DIMY", 8}, {"COPY_WPT", 1}, {"COPY_VW", 1}}},
      {"Pad", {{"PAD_DIMX", 8}, {"PAD_DIMY", 8}, {"PAD_WPTX", 1}, {"PAD_WPTY", 1}}},
      {"Transpose", {{"TRA_DIM", 8}, {"TRA_WPT", 1}, {"TRA_PAD", 0}, {"TRA_SHUFFLE", 0}}},
      {"Padtranspose", {{"PADTRA_TILE", 8}, {"PADTRA_WPT", 1}, {"PADTRA_PAD", 0}}},
      {"Invert", {{"INTERNAL_BLOCK_SIZE", 16}, {"LOCALPAD", 0}, {"TMMWGSX", 4}, {"TMMWGSY", 4}}},
      {"GemmRoutine", {{"XGEMM_MIN_INDIRECT_SIZE", 512}}},
      {"TrsvRoutine", {{"TRSV_BLOCK_SIZE", 32}}},
  };
  const auto found = kernels.find(kernel);
  require(found != kernels.end(), StatusCode::kDatabaseError);
  return found->second;
}

/// Calls `use` with a kernel's current parameters, under a lock.
StatusCode with_parameters(cl_device_id device, const std::string& kernel, Precision precision,
                           detail::Callback<void(Parameters&)> use) {
  if (const StatusCode status = check_device(device); status != StatusCode::kSuccess) return status;
  return status_of([&] {
    static std::mutex mutex;
    static auto* const kept = new std::map<std::tuple<cl_device_id, std::string, Precision>, Parameters>;
    const std::lock_guard lock(mutex);
    use(kept->try_emplace({device, kernel, precision}, default_parameters(kernel)).first->second);
  });
}

}  // namespace

StatusCode check_device(cl_device_id device) {
  cl_device_type type = 0;
  return static_cast<StatusCode>(
      device == nullptr ? CL_INVALID_DEVICE : clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, nullptr));
}

StatusCode retrieve_parameters(cl_device_id device, const std::string& kernel, Precision precision,
                               Parameters& parameters) {
  return with_parameters(device, kernel, precision, [&](const Parameters& current) {
    for (const auto& [name, value] : current) parameters[name] = value;
  });
}

StatusCode override_parameters(cl_device_id device, const std::string& kernel, Precision precision,
                               const Parameters& parameters) {
  return with_parameters(device, kernel, precision, [&](Parameters& current) {
    for (const auto& each : current) require(parameters.count(each.first) > 0, StatusCode::kMissingOverrideParameter);
    for (auto& [name, value] : current) value = parameters.at(name);
  });
}

StatusCode override_parameters(cl_device_id device, const char* kernel, Precision precision, size_t count,
                               const char** names, const size_t* values) {
  return status_of([&] {
    require(kernel != nullptr && (count == 0 || (names != nullptr && values != nullptr)), StatusCode::kInvalidValue);
    Parameters parameters;
    for (size_t i = 0; i < count; ++i) {
      require(names[i] != nullptr, StatusCode::kInvalidValue);
      parameters[names[i]] = values[i];
    }
    require_success(static_cast<cl_int>(override_parameters(device, kernel, precision, parameters)));
  });
}

StatusCode tune(cl_command_queue* queue, std::initializer_list<const char*> kernels, Precision precision,
                Parameters& parameters) {
  return status_of([&] {
    for (const char* kernel : kernels)
      require_success(static_cast<cl_int>(retrieve_parameters(device_of(queue), kernel, precision, parameters)));
  });
}

}  // namespace kgen::drop_in
