#include "column/splice.hpp"

#include "base/os.hpp"
#include "base/parallel.hpp"
#include "column/values.hpp"

#include <algorithm>
#include <numeric>

namespace texeldb::detail {
namespace {

constexpr std::size_t block_rows = 1 << 16;

/// `row_bytes` is a constant where it can be, which makes each copy one instruction.
template <class Size>
void copy_kept(std::span<const std::uint8_t> dropped, const std::byte* from, std::byte* to,
               Size row_bytes) {
    for (std::size_t row = 0; row < dropped.size(); ++row) {
        if (dropped[row] == 0) {
            std::memcpy(to, from + row * row_bytes, row_bytes);
            to += row_bytes;
        }
    }
}

template <std::size_t Bytes>
constexpr std::integral_constant<std::size_t, Bytes> fixed;

} // namespace

KeptRows::KeptRows(std::span<const std::uint8_t> dropped)
    : dropped_(dropped), kept_before_((dropped.size() + block_rows - 1) / block_rows + 1) {
    parallel_blocks(dropped.size(), block_rows, [&](std::size_t begin, std::size_t end) {
        kept_before_[begin / block_rows + 1] =
            static_cast<std::size_t>(std::ranges::count(dropped.subspan(begin, end - begin), 0));
    });
    std::partial_sum(kept_before_.begin(), kept_before_.end(), kept_before_.begin());
}

SharedBytes KeptRows::of(const SharedBytes& array, std::size_t row_bytes) const {
    if (kept_before_.back() == dropped_.size()) {
        return array;
    }
    const std::shared_ptr<std::byte> kept = os::allocate(kept_before_.back() * row_bytes);
    parallel_blocks(dropped_.size(), block_rows, [&](std::size_t begin, std::size_t end) {
        const auto copy = [&](auto size) {
            copy_kept(dropped_.subspan(begin, end - begin),
                      static_cast<const std::byte*>(array.data.get()) + begin * row_bytes,
                      kept.get() + kept_before_[begin / block_rows] * row_bytes, size);
        };
        row_bytes == 1   ? copy(fixed<1>)
        : row_bytes == 4 ? copy(fixed<4>)
        : row_bytes == 8 ? copy(fixed<8>)
                         : copy(row_bytes);
    });
    return {kept, kept_before_.back() * row_bytes};
}

Column concatenate(std::span<const Column> pieces) {
    const Column& first = pieces[0];
    if (pieces.size() == 1) {
        return first;
    }
    const bool has_nulls =
        std::ranges::any_of(pieces, [](const Column& piece) { return !piece.nulls().empty(); });
    const bool recodes = std::ranges::any_of(
        pieces, [&](const Column& piece) { return piece.dictionary() != first.dictionary(); });
    const auto dictionary = std::make_shared<Dictionary>();
    std::vector<std::byte> values;
    values.reserve(std::transform_reduce(pieces.begin(), pieces.end(), std::size_t{0}, std::plus(),
                                         [](const Column& piece) { return piece.bytes().size(); }));
    std::vector<std::uint8_t> nulls;
    for (const Column& piece : pieces) {
        const std::size_t start = values.size() / first.type().bytes();
        values.insert(values.end(), piece.bytes().begin(), piece.bytes().end());
        nulls.insert(nulls.end(), piece.nulls().begin(), piece.nulls().end());
        nulls.resize(has_nulls ? start + piece.size() : 0);
        for (std::size_t row = 0; recodes && row < piece.size(); ++row) {
            store(values.data(), start + row,
                  piece.is_null(row) ? 0 : dictionary->add(piece.text(row)));
        }
    }
    return Column(first.name(), first.type(), SharedBytes::of(std::move(values)),
                  recodes ? dictionary : first.dictionary())
        .with_nulls(std::move(nulls))
        .with_unit(first.unit());
}

} // namespace texeldb::detail
