#pragma once

#include "plan/plan.hpp"
#include "run/arrays.hpp"

namespace texeldb::detail {

/// Gives the columns of a result on the device their buffers. A buffer of the caller's is written
/// or refused. One that an earlier call made is used again if it will do, and otherwise replaced.
class ResidentResult {
public:
    /// After an error, `result` is as it was.
    ResidentResult(DeviceResult& result, const Device& device, const Allocate& allocate,
                   const Plan& plan, std::size_t rows, std::span<const Array> read,
                   const std::shared_ptr<const Dictionary>& dictionary);

    /// Where to write each array that `Plan::row_bytes` lists. A mask that no column has is empty.
    [[nodiscard]] std::vector<Buffer> buffers() const;
    /// Once the stream has written those, fills the masks that the caller gave to columns that
    /// share one or have none, and gives the result and its columns their event.
    void finish(Stream& stream) const;

private:
    /// Something that the call gives, and the buffers that are to hold it.
    struct Content {
        std::size_t bytes = 0;
        std::size_t row_bytes = 1;
        std::vector<Buffer> buffers{};
        bool is_callers = false;
    };

    enum Part : std::uint8_t { values, nulls };

    /// One of the two buffers of a column.
    struct Place {
        DeviceColumn* column;
        Part part;
        Content* content;       ///< Null if the call has nothing to put there.
        std::string_view field; ///< Of the result, for errors; empty for `columns[index]`.
        std::size_t index = 0;

        [[nodiscard]] Buffer& buffer() const;
        [[nodiscard]] bool holds_callers() const;
        [[nodiscard]] std::string label() const;
    };

    std::vector<Place> places_of(DeviceResult& result);
    void claim(const Place& place);
    void supply(const Place& place, const Allocate& allocate);
    [[nodiscard]] std::string purpose_of(const Content& content) const;

    DeviceResult& result_;
    const Device& device_;
    const Plan& plan_;
    std::size_t rows_;
    std::vector<Content> contents_;
    Content zeros_; ///< The mask of a column that is never null.
    std::vector<Buffer> in_use_;
};

} // namespace texeldb::detail
