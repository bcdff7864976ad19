// Binaries in a folder that processes share without locks. A file appears whole or not at all, and one that does not
// hold exactly what was stored under the key counts as absent. No failure here is an error: the caller just builds.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

namespace kgen::detail {

/// FNV-1a. Unlike std::hash, it is the same in every program.
inline std::uint64_t stable_hash(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325ULL;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3ULL;
  return hash;
}

class DiskCache {
 public:
  DiskCache(std::filesystem::path folder, std::uint64_t most_bytes)
      : folder_(std::move(folder)), most_bytes_(most_bytes) {}

  [[nodiscard]] std::optional<std::string> find(const std::string& key) const {
    const std::filesystem::path path = path_of(key);
    std::ifstream in(path, std::ios::binary | std::ios::ate);  // sized once open, since a writer may replace the file
    const auto size = static_cast<std::uint64_t>(in.tellg());
    if (!in || size > most_bytes_) return std::nullopt;
    std::string file(size, '\0');
    in.seekg(0).read(file.data(), static_cast<std::streamsize>(size));

    const std::size_t key_start = file.find('\n') + 1;
    if (file.compare(key_start, key.size(), key) != 0) return std::nullopt;
    std::string binary = file.substr(key_start + key.size());
    if (file.compare(0, key_start, first_line(key, binary)) != 0) return std::nullopt;
    std::error_code error;
    std::filesystem::last_write_time(path, std::filesystem::file_time_type::clock::now(), error);
    return binary;
  }

  void store(const std::string& key, const std::string& binary) const {
    const std::string contents = first_line(key, binary) + key + binary;
    if (contents.size() > most_bytes_) return;
    std::error_code error;
    if (std::filesystem::create_directories(folder_, error)) {
      std::filesystem::permissions(folder_, std::filesystem::perms::owner_all, error);
    }
    // It has the same extension, so that eviction also removes what a killed process left behind.
    std::random_device random;
    const auto draft = folder_ / ("draft-" + std::to_string(random()) + "-" + std::to_string(random()) + extension);
    std::ofstream out(draft, std::ios::binary);
    out << contents;
    out.close();
    if (out) std::filesystem::rename(draft, path_of(key), error);
    std::filesystem::remove(draft, error);
    evict();
  }

 private:
  static constexpr const char* extension = ".kgen-binary";

  static std::string first_line(const std::string& key, const std::string& binary) {
    return "kgen cache 1 " + std::to_string(key.size()) + " " + std::to_string(binary.size()) + " " +
           std::to_string(stable_hash(binary)) + "\n";
  }

  [[nodiscard]] std::filesystem::path path_of(const std::string& key) const {
    return folder_ / (std::to_string(stable_hash(key)) + extension);
  }

  /// Removes the files that were used longest ago, until the rest fit.
  void evict() const {
    std::vector<std::tuple<std::filesystem::file_time_type, std::uintmax_t, std::filesystem::path>> files;
    std::uintmax_t total = 0;
    std::error_code error;
    for (std::filesystem::directory_iterator file(folder_, error), end; !error && file != end; file.increment(error)) {
      std::error_code gone;
      const std::uintmax_t size = file->file_size(gone);
      if (gone || file->path().extension() != extension) continue;
      files.emplace_back(file->last_write_time(gone), size, file->path());
      total += size;
    }
    std::sort(files.begin(), files.end());
    for (const auto& [time, size, path] : files) {
      if (total <= most_bytes_) return;
      std::filesystem::remove(path, error);
      total -= size;
    }
  }

  std::filesystem::path folder_;
  std::uint64_t most_bytes_;
};

}  // namespace kgen::detail
