// Shares an object among its users, and keeps nothing alive once they have gone.
#pragma once

#include <memory>
#include <mutex>

#include "kgen/support/list.hpp"

namespace kgen::detail {

/// The living Value of this key, or else `make()`'s. The Value must keep what its key points to from being reused.
template <class Value, class Key, class Make>
std::shared_ptr<Value> find_living(const Key& key, const Make& make) {
  struct Entry {
    Key key = {};
    std::weak_ptr<Value> value;
  };
  static std::mutex mutex;
  static auto& entries = *new List<Entry>;
  const std::lock_guard lock(mutex);
  Entry* vacant = nullptr;
  for (Entry& entry : entries) {
    if (std::shared_ptr<Value> living = entry.key == key ? entry.value.lock() : nullptr) return living;
    if (entry.value.expired()) vacant = &entry;
  }
  std::shared_ptr<Value> made = make();
  if (vacant == nullptr) entries.push_back({});
  (vacant != nullptr ? *vacant : entries.back()) = {key, made};
  return made;
}

}  // namespace kgen::detail
