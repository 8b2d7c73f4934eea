#include "run/background_call.hpp"

#include <texeldb/pending.hpp>

namespace texeldb {

PendingResult::PendingResult(std::unique_ptr<detail::BackgroundCall> call)
    : call_(std::move(call)) {}
PendingResult::PendingResult(PendingResult&&) noexcept = default;
PendingResult& PendingResult::operator=(PendingResult&&) noexcept = default;
PendingResult::~PendingResult() = default;

Event PendingResult::done() const { return call_->done(); }

bool PendingResult::ready() const { return call_->wait_for({}); }

std::size_t PendingResult::answered() const { return call_->answered(); }

void PendingResult::cancel() const { call_->cancel(); }

void PendingResult::wait() const { call_->result(); }

bool PendingResult::wait_for(std::chrono::duration<double> patience) const {
    return call_->wait_for(patience);
}

Result PendingResult::get() const { return call_->result(); }

} // namespace texeldb
