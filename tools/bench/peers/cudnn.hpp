// cuDNN's attention as a peer. It runs through PyTorch in a co-process, which is cudnn.py.
#pragma once

#include <optional>
#include <string>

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

  /// The contender refers to this object, and holds until the next is added.
  void add_attention(Comparison& comparison, const AttentionInputs& inputs, bool causal, const Samples& right);

 private:
  /// Waits for the import, the first time.
  bool ready();
  void leave_out(const std::string& reason);
  void load(const AttentionInputs& inputs);
  /// Throws if the answer is an error.
  std::string answer();
  std::string ask(const std::string& request);

  std::optional<kgen::detail::golden::Scratch> files_;
  std::optional<Coprocess> python_;
  std::string versions_;
};

}  // namespace bench
