// Every exception that kgen throws.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace kgen {

/// A line of the user's C++. As a default argument, `Location::here()` is the caller's line.
struct Location {
  const char* file = "";
  int line = 0;

  static constexpr Location here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
  }
};

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A kernel description that is wrong, or that the target cannot express.
class DslError : public Error {
 public:
  DslError(Location where, const std::string& cause)
      : Error(std::string(where.file) + ":" + std::to_string(where.line) + ": " + cause), where_(where) {}

  [[nodiscard]] Location where() const { return where_; }

 private:
  Location where_;
};

/// Parameters that break a rule of their family, or pass a limit of kgen or of the device.
class ParameterError : public Error {
 public:
  using Error::Error;
};

/// What is wrong with an argument of a routine.
enum class ArgumentCause {
  other,
  enumerator,
  size,
  leading_dimension,
  increment,
  offset,
  stride,
  buffer,     // not one that the queue can use
  too_small,  // a buffer, for the elements that the call names
  access,     // a read-only buffer is written, or the reverse
  alignment,
  overlap,
};

/// A wrong argument to a launch or to a routine. Nothing has been enqueued.
class ArgumentError : public Error {
 public:
  using Error::Error;
  /// The message is "ROUTINE: ARGUMENT FAULT".
  ArgumentError(const std::string& routine, const std::string& argument, ArgumentCause cause, const std::string& fault)
      : Error(routine + ": " + argument + " " + fault),
        name_start_(routine.size() + 2),
        name_size_(argument.size()),
        cause_(cause) {}

  /// Its name, such as "lda". Empty unless a routine threw this.
  [[nodiscard]] std::string argument() const { return {what() + name_start_, name_size_}; }
  [[nodiscard]] ArgumentCause cause() const { return cause_; }

 private:
  std::size_t name_start_ = 0;
  std::size_t name_size_ = 0;
  ArgumentCause cause_ = ArgumentCause::other;
};

/// The device's compiler refused a source. The message holds its log.
class BuildError : public Error {
 public:
  using Error::Error;
};

/// No suitable device, or a driver call that failed.
class DeviceError : public Error {
 public:
  explicit DeviceError(const std::string& message, int status = 0) : Error(message), status_(status) {}

  /// OpenCL's code, if one of its calls failed, or else 0.
  [[nodiscard]] int status() const { return status_; }

 private:
  int status_;
};

/// A file that cannot be read, understood or written.
class FileError : public Error {
 public:
  using Error::Error;
};

}  // namespace kgen
