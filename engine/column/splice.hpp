#pragma once

#include <texeldb/column.hpp>

/// Cutting and joining the columns of a result, on the host.
namespace texeldb::detail {

/// Closes up arrays over the rows that a mask drops, on all cores.
class KeptRows {
public:
    explicit KeptRows(std::span<const std::uint8_t> dropped);

    [[nodiscard]] std::size_t size() const { return kept_before_.back(); }
    [[nodiscard]] SharedBytes of(const SharedBytes& array, std::size_t row_bytes) const;

private:
    std::span<const std::uint8_t> dropped_;
    std::vector<std::size_t> kept_before_; ///< Each block, and the end.
};

/// The rows of several columns of one type, one column after another. There is at least one.
Column concatenate(std::span<const Column> pieces);

} // namespace texeldb::detail
