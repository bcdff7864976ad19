// cuDNN's attention and convolution as peers. They run through PyTorch in a co-process, which is cudnn.py.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "../coprocess.hpp"
#include "../data.hpp"
#include "kgen/golden/shell.hpp"

namespace bench {

/// Q is heads x queries x size, and K and V are key_heads x keys x size, all without gaps.
struct AttentionInputs {
  std::size_t heads;
  std::size_t key_heads;
  std::size_t queries;
  std::size_t keys;
  std::size_t size;
  Random<kgen::Half> q;
  Random<kgen::Half> k;
  Random<kgen::Half> v;
};

/// Where cuDNN cannot run, this says why on standard error, once, and adds no contenders.
class Cudnn {
 public:
  /// Does not wait for PyTorch's import, which takes seconds.
  explicit Cudnn(const Session& session);

  // A contender refers to this object, and holds until the next is added.
  void add_attention(Comparison& comparison, const AttentionInputs& inputs, bool causal, const Samples& right);
  /// `shape` is the image's side x channels x filters x images, for a window of 3 x 3 and a padding of 1.
  void add_convolution(Comparison& comparison, const Shape& shape, const Random<kgen::Half>& images,
                       const Random<kgen::Half>& filters, const Samples& right);

 private:
  using Inputs = std::map<std::string, Random<kgen::Half>>;

  /// `operation` is a method in cudnn.py, which takes the sizes and reads the inputs from files of their names.
  void add(Comparison& comparison, const std::string& operation, const std::vector<std::size_t>& sizes,
           const Inputs& inputs, const Samples& right);
  /// Waits for the import, the first time.
  bool ready();
  void leave_out(const std::string& reason);
  void load(std::string request, const std::vector<std::size_t>& sizes, const Inputs& inputs);
  /// Throws if the answer is an error.
  std::string answer();
  std::string ask(const std::string& request);

  std::optional<kgen::detail::golden::Scratch> files_;
  std::optional<Coprocess> python_;
  std::string versions_;
};

}  // namespace bench
