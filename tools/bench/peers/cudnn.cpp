#include "cudnn.hpp"

#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>
#include <utility>

#include "cudnn_script.hpp"
#include "kgen/support/error.hpp"

namespace bench {

Cudnn::Cudnn(const Session& session) {
  constexpr cl_uint nvidia = 0x10DE;
  try {
    if (!session.wants("cudnn")) throw kgen::Error("--without names it");
    if (session.device().getInfo<CL_DEVICE_VENDOR_ID>() != nvidia) throw kgen::Error("the device is not NVIDIA's");
    const std::filesystem::path script = files_.emplace().folder() / "cudnn_peer.py";
    kgen::detail::golden::write_text(script, cudnn_script);
    python_.emplace(std::vector<std::string>{"python3", script, session.device().getInfo<CL_DEVICE_NAME>()},
                    std::chrono::minutes(5));
  } catch (const std::exception& obstacle) {
    leave_out(obstacle.what());
  }
}

void Cudnn::add_attention(Comparison& comparison, const AttentionInputs& inputs, bool causal, const Samples& right) {
  add(comparison, "attention",
      {inputs.heads, inputs.key_heads, inputs.queries, inputs.keys, inputs.size, causal ? 1U : 0U},
      {{"q", inputs.q}, {"k", inputs.k}, {"v", inputs.v}}, right);
}

void Cudnn::add_convolution(Comparison& comparison, const Shape& shape, const Random<kgen::Half>& images,
                            const Random<kgen::Half>& filters, const Samples& right) {
  add(comparison, "convolution", {shape.m, shape.n, shape.k, shape.batch}, {{"images", images}, {"filters", filters}},
      right);
}

void Cudnn::add(Comparison& comparison, const std::string& operation, const std::vector<std::size_t>& sizes,
                const Inputs& inputs, const Samples& right) {
  if (!ready()) return;
  comparison.add_peer("cudnn", [&] {
    load(operation, sizes, inputs);
    // A batch is one request, so that its time holds one exchange and not one for each call.
    const auto calls = std::make_shared<std::size_t>(0);
    const auto wait = [this, calls] { ask("run " + std::to_string(std::exchange(*calls, 0))); };
    const auto element = [this](std::size_t index) { return Wide(std::stod(ask("element " + std::to_string(index)))); };
    return Contender{"", [calls] { ++*calls; }, wait, [right, element] { return right.error_of(element); }, versions_};
  });
}

bool Cudnn::ready() {
  try {
    if (python_ && versions_.empty()) versions_ = answer();
  } catch (const kgen::Error& obstacle) {
    leave_out(obstacle.what());
  }
  return python_.has_value();
}

void Cudnn::leave_out(const std::string& reason) {
  std::cerr << "\ncuDNN is left out: " << reason << "\n";
  python_.reset();
}

void Cudnn::load(std::string request, const std::vector<std::size_t>& sizes, const Inputs& inputs) {
  const std::filesystem::path& folder = files_->folder();
  for (const auto& [name, values] : inputs) {
    std::ofstream file(folder / name, std::ios::binary);
    file.write(reinterpret_cast<const char*>(values.data()),
               static_cast<std::streamsize>(values.size() * sizeof(kgen::Half)));
    if (!file.flush()) throw kgen::FileError("cannot write " + (folder / name).string());
  }
  for (const std::size_t size : sizes) request += " " + std::to_string(size);
  ask(request);
  // They are large, and Ctrl-C would leave them behind.
  for (const auto& input : inputs) std::filesystem::remove(folder / input.first);
}

std::string Cudnn::answer() {
  const std::string line = python_->receive();
  std::string text = line.substr(line.find(' ') + 1);
  if (line.rfind("ok ", 0) != 0) throw kgen::Error(text);
  return text;
}

std::string Cudnn::ask(const std::string& request) {
  python_->send(request);
  return answer();
}

}  // namespace bench
