#pragma once

#include "common/base.hpp"

#include <array>

namespace texeldb::datasets {

/// What a row may be, other than data.
enum class RowKind : std::uint8_t { totals, headers, comments, empty };

/// What `--drop-rows` and `--keep-rows` say of such rows.
class RowChoices {
public:
    explicit RowChoices(const ReadOptions& options);

    [[nodiscard]] bool drops(RowKind kind) const { return drops_.at(index(kind)); }
    [[nodiscard]] bool keeps(RowKind kind) const { return keeps_.at(index(kind)); }
    /// For a row that may be of this kind or data: unless such rows are to be dropped, throws an
    /// error that starts with the `doubt` and names the flag for each reading.
    void require_dropped(RowKind kind, std::uint64_t line, std::string_view doubt) const;

private:
    static constexpr std::size_t index(RowKind kind) { return static_cast<std::size_t>(kind); }

    std::array<bool, 4> drops_{};
    std::array<bool, 4> keeps_{};
};

} // namespace texeldb::datasets
