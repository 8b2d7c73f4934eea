#pragma once

#include "device/device.hpp"
#include "layout/texel_row.hpp"
#include "storage/plan.hpp"

#include <texeldb/error.hpp>

namespace texeldb::detail {

/// A storage that the device's limits rule out, as opposed to one that fails.
struct DoesNotFit : Error {
    explicit DoesNotFit(const std::string& why) : Error(ErrorKind::device, why) {}
};

/// Changes to a row, all made and checked before the first is sent.
class Changes {
public:
    explicit Changes(const TexelRow& row);

    [[nodiscard]] const std::vector<TexelRow::Block>& blocks() const { return blocks_; }

private:
    TexelRow row_; ///< It holds the blocks that were not deferred.
    std::vector<std::shared_ptr<std::byte>> pieces_;
    std::vector<TexelRow::Block> blocks_;
};

/// A row of texels on a device. Copies share it.
class TexelStore {
public:
    TexelStore(const Device& device, const StoragePlan& plan, const TexelRow& row);

    /// The one given, but not as floats if some word would not survive that.
    [[nodiscard]] const StoragePlan& plan() const { return plan_; }
    /// The kernel argument.
    [[nodiscard]] const Buffer& memory() const { return image_ ? image_ : buffer_; }

    /// False if a float image could alter one of the words.
    [[nodiscard]] bool can_take(const Changes& changes) const;
    /// Nothing else may be reading the row. It blocks.
    void apply(const Changes& changes, Stream& stream) const;

private:
    [[nodiscard]] bool can_hold(const TexelRow::Block& block) const;
    void write(const TexelRow::Block& block, Stream& stream) const;
    /// False if it stopped at a word that a float image could change.
    bool upload(const Device& device, const TexelRow& row);

    StoragePlan plan_;
    Buffer buffer_;
    Buffer image_;
};

} // namespace texeldb::detail
