// The running half of a back end: all that Module, Launcher and Blas ask of OpenCL or CUDA.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "kgen/runtime/build_options.hpp"
#include "kgen/runtime/memory_span.hpp"
#include "kgen/runtime/signature.hpp"
#include "kgen/support/callback.hpp"
#include "kgen/support/compiled.hpp"

namespace kgen::detail {

/// What the driver says of a kernel once it is built.
struct KernelLimits {
  /// The most in a group.
  std::size_t work_items = SIZE_MAX;
  /// What it takes of the device's `local_bytes`, with whatever the compiler added, before any is sized at launch.
  std::size_t local_bytes = 0;
  /// No buffer has to be more aligned than this.
  std::size_t widest_access = SIZE_MAX;
};

/// A back end derives its kernels from this, and launches no others.
struct BuiltKernel {
  KGEN_DETAIL_BODY explicit BuiltKernel(const EntryPoint& entry);
  BuiltKernel(const BuiltKernel&) = delete;
  BuiltKernel& operator=(const BuiltKernel&) = delete;
  KGEN_DETAIL_BODY virtual ~BuiltKernel();

  [[nodiscard]] const EntryPoint& entry() const { return signature.entry(); }
  /// Where a buffer starts, or zero if the driver placed it.
  [[nodiscard]] virtual std::int64_t address_of(RawHandle /*buffer*/) const { return 0; }
  /// The bytes that are known to be a buffer's.
  [[nodiscard]] virtual MemorySpan span_of(RawHandle /*buffer*/) const { return {}; }

  const Signature signature;
  KernelLimits limits;
};

/// In their source's order. Each keeps its program alive.
using BuiltKernels = List<std::shared_ptr<BuiltKernel>>;

struct BuiltProgram {
  /// The driver's own object.
  std::shared_ptr<void> handle;
  BuiltKernels kernels;
  std::string log;
  bool from_cache = false;
};

struct BufferFacts {
  MemorySpan span;
  /// Why kernels cannot use it, as in "is not a buffer". Null if they can.
  const char* fault = nullptr;
  bool readable = true;
  bool writable = true;
  /// The span runs to the end of an allocation that may hold the caller's other arrays too.
  bool open_ended = false;
};

/// Device memory. Dropping it does not wait: the memory is freed once the launches that use it have ended.
struct Allocation {
  RawHandle buffer = nullptr;
  std::size_t bytes = 0;
  /// It came from a pool, so its user drops it as soon as its launches are enqueued.
  bool pooled = false;
  /// It keeps an event of its last use, which may keep that queue alive.
  bool holds_queue = false;
};

/// Numbers from the host, for a place in a submission's scratch memory.
struct Upload {
  std::size_t first_byte = 0;
  std::vector<std::int64_t> words;
};

/// A kernel's launch, or with no kernel an upload.
struct Launch {
  BuiltKernel* kernel = nullptr;
  LaunchGeometry geometry;
  HostArguments arguments;
  Upload upload = {};
};

/// What an in-order queue must give back. The last kernel's own event may cost more than another kind.
enum class WantedEvent { none, any, of_kernel };

/// Launches that run one after another, on any kind of queue.
struct Submission {
  RawHandle queue = nullptr;
  ListView<Launch> launches;
  ListView<RawHandle> wait_for;
  /// If they use one. They then also follow the earlier submissions that used it.
  Allocation* scratch = nullptr;
  WantedEvent event = WantedEvent::any;
};

/// One device in one context, with any of their queues. Any thread may call it.
class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;
  /// Throws DeviceError, ParameterError or BuildError, as a Module does.
  [[nodiscard]] virtual BuiltProgram build(const Source& source, const BuildOptions& options) const = 0;
  /// Memory for the launches that follow on this queue.
  [[nodiscard]] virtual std::shared_ptr<Allocation> allocate(RawHandle queue, std::size_t bytes) const = 0;
  [[nodiscard]] virtual BufferFacts inspect(RawHandle buffer) const = 0;
  /// Does not block. If the back end has an event for the end of the work, the caller owns it.
  [[nodiscard]] virtual RawHandle launch(const Submission& work) const = 0;

  /// Runs a source's one kernel in a new context, where a fault cannot take this context with it, and waits for it.
  /// `HostArgument::scratch()` stands for a copy of `memory`, which is copied back.
  virtual void run_isolated(const Source& source, const HostArguments& arguments, const Grid& grid, void* memory,
                            std::size_t bytes) const = 0;
};

// What the back ends share.

/// The living Device of these handles, or else `make()`'s. All users of a context thus share one.
KGEN_DETAIL_BODY std::shared_ptr<const Device> shared_device(RawHandle context, RawHandle device,
                                                             Callback<std::shared_ptr<const Device>()> make);

/// Checks the source against the device's limits, and builds it through the program cache. `compile` makes the program
/// from text and, if asked, returns its binary; `load` makes it from a binary. Returns whether the cache had it.
KGEN_DETAIL_BODY bool load_or_compile(const DeviceInfo& device, const Source& source, const BuildOptions& options,
                                      Callback<void(const std::string& binary)> load,
                                      Callback<std::string(const Source& source, bool wants_binary)> compile);

/// For `run_isolated`: builds a source, and launches its one kernel with `buffer` as the scratch memory.
KGEN_DETAIL_BODY RawHandle launch_once(const Device& device, RawHandle queue, const Source& source,
                                       const HostArguments& arguments, const Grid& grid, RawHandle buffer);

/// Checks one launch and enqueues it. A global size of 0 runs nothing.
KGEN_DETAIL_BODY RawHandle launch_checked(const Device& device, RawHandle queue, BuiltKernel& kernel,
                                          HostArguments arguments, const Grid& grid, ListView<RawHandle> wait_for = {});

}  // namespace kgen::detail

#ifndef KGEN_COMPILED
#include "kgen/runtime/device_impl.hpp"
#endif
