#pragma once

#include "run/resident_result.hpp"

namespace texeldb::detail {

/// Where answers go: new host memory, the caller's, or the device.
using Destination = std::variant<Result*, const ResultView*, DeviceResult*>;

/// Gets the arrays that `Plan::row_bytes` lists to their destination. The work asks for memory on
/// its own side, fills it, and closes. Where it can, that memory is the destination's own.
class Delivery {
public:
    /// `read` are the job's arrays, which no answer may be written over.
    Delivery(Destination destination, const Plan& plan, std::span<const Array> read,
             const std::shared_ptr<const Dictionary>& dictionary, const Allocate& allocate)
        : destination_(destination), plan_(plan), read_(read), dictionary_(dictionary),
          allocate_(allocate) {}

    /// Null unless the destination is on the device.
    [[nodiscard]] DeviceResult* resident() const;
    /// How many there were, once it is closed.
    [[nodiscard]] std::size_t rows() const { return rows_; }

    /// With `drops_rows`, closing leaves out those in the first mask.
    std::vector<std::byte*> open_on_host(std::size_t rows, bool drops_rows);
    /// The same for arrays that are already filled.
    void adopt(std::vector<SharedBytes> arrays, std::size_t rows);
    /// The device and the stream matter only for a resident destination.
    void close_on_host(const Device* device, Stream* stream);

    /// The mask of dropped rows, if the plan has one, is not to be filled.
    std::vector<Buffer> open_on_device(const Device& device, std::size_t rows);
    void close_on_device(Stream& stream);

private:
    [[nodiscard]] const ResultView* view() const;
    void leave_out_dropped_rows();

    Destination destination_;
    const Plan& plan_;
    std::span<const Array> read_;
    const std::shared_ptr<const Dictionary>& dictionary_;
    const Allocate& allocate_;
    std::size_t rows_ = 0;
    bool drops_rows_ = false;
    std::vector<std::byte*> places_;
    std::optional<std::vector<SharedBytes>> made_; ///< Unless `places_` are the caller's.
    std::vector<Buffer> buffers_;
    std::optional<ResidentResult> claimed_;
};

} // namespace texeldb::detail
