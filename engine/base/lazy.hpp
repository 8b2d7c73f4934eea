#pragma once

#include <memory>
#include <mutex>
#include <optional>

namespace texeldb::detail {

/// A value that is made when some thread first asks for it. Copies share it.
template <class Value>
class Lazy {
public:
    /// If `make` throws, the next call tries again.
    template <class Make>
    const Value& get(const Make& make) const {
        const std::scoped_lock lock(state_->mutex);
        return state_->value ? *state_->value : state_->value.emplace(make());
    }

private:
    struct State {
        std::mutex mutex;
        std::optional<Value> value;
    };

    std::shared_ptr<State> state_ = std::make_shared<State>();
};

} // namespace texeldb::detail
