#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

namespace texeldb::detail {

/// Keeps the values that are in use or were asked for last, and lets the others go.
/// Any number of threads may use it.
template <class Key, class Value>
class RecentCache {
public:
    explicit RecentCache(std::size_t capacity) : capacity_(capacity) {}

    /// `make` gives a `std::shared_ptr`. It runs under the cache's lock, so it should be quick.
    template <class Make>
    std::shared_ptr<Value> get(const Key& key, const Make& make) {
        const std::scoped_lock lock(mutex_);
        auto found = entries_.find(key);
        if (found == entries_.end()) {
            found = entries_.emplace(key, Entry{make()}).first;
        }
        found->second.last_use = ++uses_;
        std::shared_ptr<Value> value = found->second.value;
        if (entries_.size() > capacity_) {
            entries_.erase(std::ranges::min_element(entries_, {}, [](const auto& entry) {
                return std::pair(entry.second.value.use_count() > 1, entry.second.last_use);
            }));
        }
        return value;
    }

private:
    struct Entry {
        std::shared_ptr<Value> value;
        std::uint64_t last_use = 0;
    };

    std::size_t capacity_;
    std::mutex mutex_;
    std::map<Key, Entry> entries_;
    std::uint64_t uses_ = 0;
};

} // namespace texeldb::detail
