#include "faults/ledger.hpp"

#include <utility>

namespace texeldb::test::layer {

Ledger& Ledger::instance() {
    static auto* const ledger = new Ledger; // Static objects release handles as the process ends.
    return *ledger;
}

void Ledger::inject(const Fault& fault) {
    const std::scoped_lock lock(mutex_);
    fault_ = fault;
    struck_.clear();
}

std::string Ledger::heal() {
    const std::scoped_lock lock(mutex_);
    fault_.reset();
    return std::exchange(struck_, {});
}

bool Ledger::strikes(Stage stage, std::string_view function) {
    const std::scoped_lock lock(mutex_);
    if (!fault_ || fault_->stage != stage ||
        (!fault_->function.empty() && fault_->function != function)) {
        return false;
    }
    if (!struck_.empty()) {
        return fault_->lasts;
    }
    if (fault_->spared > 0) {
        --fault_->spared;
        return false;
    }
    struck_ = function;
    return true;
}

void Ledger::wear(const Disguise& disguise) {
    const std::scoped_lock lock(mutex_);
    disguise_ = disguise;
}

Disguise Ledger::disguise() {
    const std::scoped_lock lock(mutex_);
    return disguise_;
}

void Ledger::add_reference(std::string_view kind, const void* object, std::ptrdiff_t change) {
    const std::scoped_lock lock(mutex_);
    auto& references = objects_[{kind, object}].references;
    references += change;
    if (references == 0) {
        objects_.erase({kind, object});
    }
}

std::map<std::string, std::ptrdiff_t> Ledger::references() {
    const std::scoped_lock lock(mutex_);
    std::map<std::string, std::ptrdiff_t> counts;
    for (const auto& [key, object] : objects_) {
        counts[std::string(key.first)] += object.references;
    }
    return counts;
}

void Ledger::mark_failed(const void* event) {
    const std::scoped_lock lock(mutex_);
    objects_.at({"event", event}).failed = true;
}

bool Ledger::has_failed(const void* event) {
    const std::scoped_lock lock(mutex_);
    const auto found = objects_.find({"event", event});
    return found != objects_.end() && found->second.failed;
}

void Ledger::mark_unflushed(const void* event, const void* queue) {
    const std::scoped_lock lock(mutex_);
    objects_.at({"event", event}).unflushed_queue = queue;
}

void Ledger::flush(const void* queue) {
    const std::scoped_lock lock(mutex_);
    for (auto& [key, object] : objects_) {
        if (object.unflushed_queue == queue) {
            object.unflushed_queue = nullptr;
        }
    }
}

const void* Ledger::unflushed_queue(const void* event) {
    const std::scoped_lock lock(mutex_);
    const auto found = objects_.find({"event", event});
    return found != objects_.end() ? found->second.unflushed_queue : nullptr;
}

void Ledger::add_stall() {
    const std::scoped_lock lock(mutex_);
    ++stalls_;
}

std::size_t Ledger::take_stalls() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(stalls_, 0);
}

void Ledger::set_bytes(const void* buffer, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    objects_.at({"memory", buffer}).bytes = bytes;
}

std::size_t Ledger::bytes_in_use() {
    const std::scoped_lock lock(mutex_);
    std::size_t bytes = 0;
    for (const auto& [key, object] : objects_) {
        bytes += object.bytes;
    }
    return bytes;
}

void inject(const Fault& fault) { Ledger::instance().inject(fault); }
std::string heal() { return Ledger::instance().heal(); }
void wear(const Disguise& disguise) { Ledger::instance().wear(disguise); }
std::size_t take_stalls() { return Ledger::instance().take_stalls(); }
std::map<std::string, std::ptrdiff_t> references() { return Ledger::instance().references(); }

} // namespace texeldb::test::layer
