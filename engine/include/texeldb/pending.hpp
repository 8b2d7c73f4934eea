#pragma once

#include <texeldb/batch.hpp>

#include <chrono>

namespace texeldb {

namespace detail {
class BackgroundCall;
}

/// A call on host arrays that runs in the background. It keeps its database open, and borrows the
/// caller's arrays until it has ended. Any number of threads may use its `const` members at once.
class TEXELDB_API PendingResult {
public:
    /// The source may then only be assigned to or destroyed.
    PendingResult(PendingResult&&) noexcept;
    PendingResult& operator=(PendingResult&&) noexcept;
    /// Cancels the call and waits for it to let go of the arrays. So does assigning over it.
    ~PendingResult();

    /// An event in the database's context, for other OpenCL work to wait for. It completes when the
    /// answers are written, and ends in a negative status if the call fails or is cancelled.
    /// Empty on the host.
    [[nodiscard]] Event done() const;
    /// Whether the call has ended, well or not.
    [[nodiscard]] bool ready() const;
    /// How many queries or bags are answered so far.
    [[nodiscard]] std::size_t answered() const;

    /// Returns at once. The call ends after the chunks under way, with an error of kind
    /// `cancelled` unless it has every answer by then.
    void cancel() const;

    /// Sleeps until the call has ended, and throws its error if it has one.
    void wait() const;
    /// Sleeps no longer than that, and gives `ready()`. It does not throw the call's error.
    [[nodiscard]] bool wait_for(std::chrono::duration<double> patience) const;
    /// Waits, and gives the answers, as often as asked. After `lookup_into_async`, only the note.
    [[nodiscard]] Result get() const;

private:
    friend class OpenTable;
    explicit PendingResult(std::unique_ptr<detail::BackgroundCall> call);

    std::unique_ptr<detail::BackgroundCall> call_;
};

} // namespace texeldb
