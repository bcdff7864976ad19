// Tuning files. Every failure is a FileError that names the file and the cause, and leaves the file as it was.
#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <functional>
#include <string>

#include "kgen/kernels/tuning.hpp"
#include "kgen/tune/clblast_file.hpp"
#include "kgen/tune/format.hpp"

namespace kgen {
namespace detail {

template <class Action>
auto naming_file(const std::filesystem::path& path, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw FileError(path.string() + ": " + error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    throw FileError(path.string() + ": " + error.code().message());
  }
}

inline std::string read_text(const std::filesystem::path& path) {
  constexpr std::size_t limit = std::size_t{16} << 20U;
  if (std::filesystem::is_directory(path)) throw FileError("it is a folder");
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw FileError(std::string("cannot read it: ") + std::strerror(errno));
  std::string text;
  std::string block(std::size_t{1} << 16U, '\0');
  while (stream.read(block.data(), static_cast<std::streamsize>(block.size())).gcount() > 0) {
    text.append(block, 0, static_cast<std::size_t>(stream.gcount()));
    if (text.size() > limit) throw FileError("it is larger than the limit of 16 MiB");
  }
  if (text.empty()) throw FileError("it is empty");
  return text;
}

inline Json read_json(const std::filesystem::path& path) {
  const auto refuse_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > 16) throw FileError("it is nested more than 16 deep");
    return true;
  };
  try {
    return Json::parse(read_text(path), refuse_depth);
  } catch (const Json::exception& error) {
    const std::string cause = error.what();
    throw FileError("it is not valid UTF-8 JSON:" + cause.substr(cause.find(']') + 1));
  }
}

/// Keeps other kgen processes and threads from updating a file in this folder. The folder is locked, not the file,
/// since the file is replaced.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder) : descriptor_(::open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) throw FileError(std::string("cannot open its folder: ") + std::strerror(errno));
    while (::flock(descriptor_, LOCK_EX) != 0 && errno == EINTR) {
    }
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() { ::close(descriptor_); }

 private:
  int descriptor_;
};

inline void replace_file(const std::filesystem::path& path, const std::string& text) {
  const std::string draft = path.string() + ".tmp" + std::to_string(::getpid());
  std::FILE* const file = std::fopen(draft.c_str(), "wb");
  if (file == nullptr) throw FileError(std::string("cannot write it: ") + std::strerror(errno));
  const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0 &&
                       ::fsync(fileno(file)) == 0;
  std::error_code absent;
  const auto old = std::filesystem::status(path, absent);
  if (!absent) std::filesystem::permissions(draft, old.permissions(), absent);
  if (std::fclose(file) == 0 && written && std::rename(draft.c_str(), path.c_str()) == 0) return;
  const std::string cause = std::strerror(errno);
  std::filesystem::remove(draft, absent);
  throw FileError("cannot write it: " + cause);
}

/// What a file that is about to be updated holds. Throws unless it can be written again with nothing lost.
inline Tuning tuning_to_update(const std::filesystem::path& path) {
  const bool exists = std::filesystem::exists(path);
  if (exists && !std::filesystem::is_regular_file(path)) throw FileError("it is not a plain file");
  const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
  if (::access(folder.c_str(), W_OK) != 0 || (exists && ::access(path.c_str(), W_OK) != 0)) {
    throw FileError(std::string("cannot write it: ") + std::strerror(errno));
  }
  if (!exists || std::filesystem::is_empty(path)) return {};
  const Json file = read_json(path);
  if (is_clblast_file(file)) throw FileError("it is CLBlast's file, which kgen reads but does not write");
  return tuning_from_json(file);
}

}  // namespace detail

/// Reads a file of kgen's, or one that a CLBlast tuner wrote.
inline Tuning read_tuning(const std::filesystem::path& path) {
  return detail::naming_file(path, [&] {
    const detail::Json file = detail::read_json(path);
    if (!detail::is_clblast_file(file)) return detail::tuning_from_json(file);
    Tuning tuning;
    tuning.add(detail::clblast_entry(file));
    return tuning;
  });
}

/// Reads the file if there is one, lets `change` alter its entries, and replaces it in one step. Updates from several
/// processes take turns.
inline void update_tuning(const std::filesystem::path& path, const std::function<void(Tuning&)>& change) {
  detail::naming_file(path, [&] {
    const auto real = std::filesystem::weakly_canonical(std::filesystem::absolute(path));  // a link stays a link
    const detail::FolderLock lock(real.parent_path());
    Tuning tuning = detail::tuning_to_update(real);
    change(tuning);
    const detail::Json file = detail::tuning_to_json(tuning);
    detail::tuning_from_json(file);  // never write what could not be read
    detail::replace_file(real, detail::json_text(file) + "\n");
  });
}

}  // namespace kgen
