#pragma once

#include "device/device.hpp"
#include "layout/texel_row.hpp"
#include "storage/plan.hpp"

namespace texeldb::detail {

/// A row of texels on a device.
class TexelStore {
public:
    TexelStore(const Device& device, const StoragePlan& plan, const TexelRow& row);

    /// The one given, but not as floats if some word would not survive that.
    [[nodiscard]] const StoragePlan& plan() const { return plan_; }
    /// The kernel argument.
    [[nodiscard]] const Buffer& memory() const { return image_ ? image_ : buffer_; }

private:
    /// False if it stopped at a word that a float image could change.
    bool upload(const Device& device, const TexelRow& row);

    StoragePlan plan_;
    Buffer buffer_;
    Buffer image_;
};

} // namespace texeldb::detail
