// One call's steps, each after the one before, and the copies that stand in for views that a routine cannot take.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "python/src/strided_copy.hpp"
#include "python/src/view.hpp"

namespace kgen::python {

using detail::blas::Call;
using detail::blas::RawOperand;
using detail::blas::Scalar;

enum class Use { read, written, both };

struct Queue {
  std::shared_ptr<const detail::Device> device;
  /// `blas` holds it.
  cl_command_queue handle;
  Blas blas;
  /// Queues of one context and device share it.
  std::shared_ptr<Copier> copier;
};

class Job {
 public:
  Job(const char* routine, std::shared_ptr<const Queue> queue) : routine_(routine), queue_(std::move(queue)) {}

  [[noreturn]] void refuse(const std::string& cause) const { throw ArgumentError(routine_ + (": " + cause)); }

  void wait_for(cl_event event) {
    if (std::none_of(after_.begin(), after_.end(), [&](const cl::Event& old) { return old() == event; }))
      after_.emplace_back(event, true);
  }

  /// Finds where a view lies, and refuses one that cannot be used.
  void admit(View& view, Use use) const {
    if (view.is_empty()) return;
    const std::string name = view.name;
    // In floating point, since nothing keeps a user's strides from overflowing.
    double reach = std::abs(static_cast<double>(view.offset));
    double count = 1;
    for (std::size_t i = 0; i < view.rank(); ++i) {
      reach += static_cast<double>(view.shape[i]) * std::abs(static_cast<double>(view.strides[i]));
      count *= static_cast<double>(view.shape[i]);
    }
    if (reach > 0x1p56 || count > 0x1p56) refuse(name + " has a shape or strides past the limit of 2^56");
    const detail::BufferFacts facts = queue_->device->inspect(view.buffer);
    if (facts.fault != nullptr) refuse(name + " " + facts.fault);
    view.span = facts.span;
    if (const Extent extent = view.extent(); extent.first < 0 || extent.end > view.span.bytes) {
      refuse(name + " reaches from byte " + std::to_string(extent.first) + " to " + std::to_string(extent.end) +
             ", but its buffer has " + std::to_string(view.span.bytes));
    }
    if (use != Use::written && !facts.readable) refuse(name + " is read, but its buffer is write-only");
    if (use != Use::read && !facts.writable) refuse(name + " is written, but its buffer is read-only");
    if (use != Use::read && may_overlap_itself(view))
      refuse(name + " is written, but with the strides " + shape_text(view.strides) + " its elements may overlap");
  }

  void require_suits(const char* name, Scalar value, Type type) const {
    if (value.imag() != 0 && !type.is_complex()) refuse(name + std::string(" is complex, but the arrays are real"));
  }

  /// `step` makes one call of a routine.
  template <class Step>
  void run(Type type, const Step& step) {
    then(detail::OpenClApi::event(
        step(Call{engine_of(queue_->blas), routine_, type, detail::OpenClApi::handles(after_)})));
  }

  void copy(const View& from, const View& to) {
    if (!to.is_empty()) then((*queue_->copier)(queue_->handle, queue_->device->info(), from, to, after_));
  }

  /// Replaces a view by a dense row-major one. If it is written, `finish` copies it back.
  void stage(View& view, Use use) {
    if (view.is_empty()) return;
    const Index bytes = view.size() * view.item();
    const cl::Buffer& buffer = copies_.emplace_back(
        detail::new_buffer(detail::QueueView(queue_->handle).context(), static_cast<std::size_t>(bytes)));
    View dense{
        view.name, view.type, buffer(), {buffer(), 0, bytes}, 0, view.shape, dense_strides(view.shape, view.item())};
    if (use != Use::written) copy(view, dense);
    if (use != Use::read) results_.emplace_back(dense, view);
    view = std::move(dense);
  }

  /// An event that comes after all of the steps and all that they waited for. Null if there were no steps.
  cl::Event finish() {
    for (const auto& [dense, view] : results_) copy(dense, view);
    return has_run_ ? after_.front() : cl::Event();
  }

 private:
  void then(cl::Event done) {
    after_.clear();
    after_.push_back(std::move(done));
    has_run_ = true;
  }

  const char* routine_;
  std::shared_ptr<const Queue> queue_;
  std::vector<cl::Event> after_;
  bool has_run_ = false;
  /// The driver keeps them until their kernels have run.
  std::vector<cl::Buffer> copies_;
  std::vector<std::pair<View, View>> results_;
};

}  // namespace kgen::python
