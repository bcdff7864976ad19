// PyOpenCL's side of a call: its arrays become views, and their events are waited for and added to.
#pragma once

#include <nanobind/nanobind.h>

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "python/src/queues.hpp"

namespace kgen::python {

namespace nb = nanobind;

/// What is looked up once. It is never destroyed, since Python and the drivers may be gone by then.
struct Globals {
  static nb::object interned(const char* text) { return nb::steal(PyUnicode_InternFromString(text)); }

  nb::object opencl = nb::module_::import_("pyopencl");
  nb::object array_type = nb::module_::import_("pyopencl.array").attr("Array");
  nb::object queue_type = opencl.attr("CommandQueue");
  nb::object memory_type = opencl.attr("MemoryObjectHolder");
  nb::object event_type = opencl.attr("Event");
  nb::object adopt_event = event_type.attr("from_int_ptr");
  nb::object dtype_named = nb::module_::import_("numpy").attr("dtype");
  nb::object new_array = nb::module_::import_("kgen._arrays").attr("new_array");
  nb::object base_data = interned("base_data"), dtype = interned("dtype"), events = interned("events"),
             int_ptr = interned("int_ptr"), isnative = interned("isnative"), letter = interned("char"),
             offset = interned("offset"), queue = interned("queue"), shape = interned("shape"),
             strides = interned("strides");
  Queues queues;

  /// Set when the module is imported.
  static inline Globals* instance = nullptr;
};

struct NumPyType {
  Type type;
  char letter;
  const char* name;
};

/// bfloat16 is that of the package ml_dtypes. An index is a uint32.
inline constexpr std::array<NumPyType, 7> numpy_types{{{f32, 'f', "float32"},
                                                       {f64, 'd', "float64"},
                                                       {complex_f32, 'F', "complex64"},
                                                       {complex_f64, 'D', "complex128"},
                                                       {f16, 'e', "float16"},
                                                       {bf16, 'E', "bfloat16"},
                                                       {u32, 'I', "uint32"}}};

inline const char* numpy_name(Type type) {
  return std::find_if(numpy_types.begin(), numpy_types.end(), [&](const NumPyType& row) { return row.type == type; })
      ->name;
}

template <class Handle>
Handle handle_of(nb::handle object) {
  return reinterpret_cast<Handle>(nb::cast<std::intptr_t>(nb::getattr(object, Globals::instance->int_ptr)));
}

/// One call from Python.
class ArrayCall {
 public:
  /// Without a `queue`, it runs on that of the first of the arrays that has one.
  ArrayCall(const char* routine, nb::handle queue, std::initializer_list<nb::handle> arrays)
      : routine_(routine),
        queue_(queue_for(queue, arrays)),
        job(routine, queue_.is_none() ? nullptr : globals_.queues.find(queue_)) {
    held_.reserve(16);
  }

  /// Its type must be `wanted`, or else that of the call's first array.
  View view(const char* name, nb::handle array, Use use, Type wanted = {}) {
    if (!nb::isinstance(array, globals_.array_type))
      refuse_type(name + (" must be a pyopencl.array.Array, not " + std::string(nb::inst_name(array).c_str())));
    if (queue_.is_none()) job.refuse(name + std::string(" has no queue: pass queue=, or use with_queue"));
    View found{name,
               type_of(name, array, wanted),
               nullptr,
               {},
               integer(nb::getattr(array, globals_.offset)),
               integers(nb::getattr(array, globals_.shape)),
               integers(nb::getattr(array, globals_.strides))};
    if (found.strides.size() != found.rank() ||
        std::any_of(found.shape.begin(), found.shape.end(), [](Index n) { return n < 0; }))
      job.refuse(found.text() + ", with the strides " + shape_text(found.strides));
    if (!found.is_empty()) {
      const nb::object& memory = held_.emplace_back(nb::getattr(array, globals_.base_data));
      if (!nb::isinstance(memory, globals_.memory_type))
        refuse_type(name + (" must lie in a buffer, not in " + std::string(nb::inst_name(memory).c_str())));
      found.buffer = handle_of<cl_mem>(memory);
    }
    job.admit(found, use);
    const nb::list& events = event_lists_.emplace_back(nb::cast<nb::list>(nb::getattr(array, globals_.events)));
    for (const nb::handle event : events) {
      job.wait_for(handle_of<cl_event>(event));
      held_.push_back(nb::borrow(event));
    }
    return found;
  }

  /// nanobind's own refusal would not name the argument.
  template <class Number>
  Number number(const char* name, nb::handle given, const char* wanted = "a number") const {
    Number value{};
    if (!nb::try_cast(given, value))
      refuse_type(detail::cat({name, " must be ", wanted, ", not ", nb::inst_name(given).c_str()}));
    return value;
  }

  /// Replaces an `out` of None by a new array.
  View result(nb::object& out, const Shape& shape, Type type, Use use = Use::written, const char* name = "out") {
    if (out.is_none()) {
      const nb::object dtype =
          type == type_ ? nb::getattr(first_, globals_.dtype) : globals_.dtype_named(numpy_name(type));
      const nb::object sizes = nb::steal(PyTuple_New(static_cast<Py_ssize_t>(shape.size())));
      for (std::size_t i = 0; i < shape.size(); ++i)
        PyTuple_SetItem(sizes.ptr(), static_cast<Py_ssize_t>(i), PyLong_FromLongLong(shape[i]));
      out = globals_.new_array(first_, queue_, sizes, dtype);
    }
    View found = view(name, out, use, type);
    if (found.shape != shape) job.refuse(found.text() + ", but the result is " + shape_text(shape));
    return found;
  }

  /// Other threads run meanwhile, since a kernel's first build takes long.
  template <class Work>
  void run(const Work& work) {
    cl::Event done;
    {
      const nb::gil_scoped_release unlocked;
      work();
      done = job.finish();
    }
    if (done() == nullptr) return;
    const nb::object event = globals_.adopt_event(reinterpret_cast<std::intptr_t>(done()), true);
    for (nb::list& events : event_lists_) add(events, event);
  }

  [[noreturn]] void refuse_type(const std::string& cause) const {
    throw nb::type_error((routine_ + (": " + cause)).c_str());
  }

 private:
  [[nodiscard]] nb::object queue_for(nb::handle given, std::initializer_list<nb::handle> arrays) const {
    nb::object queue = nb::borrow(given);
    for (const nb::handle array : arrays) {
      if (queue.is_none() && nb::isinstance(array, globals_.array_type)) queue = nb::getattr(array, globals_.queue);
    }
    if (!queue.is_none() && !nb::isinstance(queue, globals_.queue_type))
      refuse_type("queue must be a pyopencl.CommandQueue, not " + std::string(nb::inst_name(queue).c_str()));
    return queue;
  }

  /// NumPy's integers too.
  static Index integer(nb::handle number) {
    const Index value = PyLong_AsLongLong(number.ptr());
    if (value == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
    return value;
  }

  static Shape integers(const nb::object& sequence) {
    const nb::tuple tuple(sequence);
    Shape all;
    all.reserve(tuple.size());
    for (const nb::handle each : tuple) all.push_back(integer(each));
    return all;
  }

  Type type_of(const char* name, nb::handle array, Type wanted) {
    const nb::object dtype = nb::getattr(array, globals_.dtype);
    const char letter = nb::borrow<nb::str>(nb::getattr(dtype, globals_.letter)).c_str()[0];
    Type type;
    for (const NumPyType& row : numpy_types) {
      if (row.letter == letter && nb::getattr(dtype, globals_.isnative).is(nb::handle(Py_True))) type = row.type;
    }
    const auto refuse = [&](const std::string& rule) {
      refuse_type(name + (" is " + std::string(nb::str(dtype).c_str())) + rule);
    };
    if (!first_.is_valid()) {
      if (type == Type() || type == u32)
        refuse(", but must be float16, bfloat16, float32, float64, complex64 or complex128");
      first_ = array;
      first_name_ = name;
      type_ = type;
    }
    if (wanted != Type() && type != wanted) refuse(detail::cat({", but must be ", numpy_name(wanted)}));
    if (wanted == Type() && type != type_) refuse(detail::cat({", but ", first_name_, " is ", numpy_name(type_)}));
    return type;
  }

  /// A transfer's event keeps its host array alive, and blocks if it is dropped before its end.
  [[nodiscard]] bool can_drop(nb::handle event) const {
    return event.type().is(globals_.event_type) ||
           detail::query<cl_int>(clGetEventInfo, handle_of<cl_event>(event), CL_EVENT_COMMAND_EXECUTION_STATUS) <=
               CL_COMPLETE;
  }

  /// Inputs get the event too, so that a later write waits until they have been read. It takes the place of the
  /// events that it came after, where `Array.add_event` would block to keep the list short.
  void add(nb::list& events, const nb::object& event) const {
    for (std::size_t i = events.size(); i-- > 0;) {
      const nb::object old = events[i];
      const bool is_covered =
          std::any_of(held_.begin(), held_.end(), [&](const nb::object& each) { return each.is(old); });
      if (old.is(event) || (is_covered && can_drop(old))) nb::del(events[i]);
    }
    events.append(event);
  }

  Globals& globals_ = *Globals::instance;
  const char* routine_;
  nb::object queue_;
  nb::handle first_;
  const char* first_name_ = "";
  Type type_;
  /// The buffers, and the events that the job waits for.
  std::vector<nb::object> held_;
  std::vector<nb::list> event_lists_;

 public:
  Job job;
};

}  // namespace kgen::python
