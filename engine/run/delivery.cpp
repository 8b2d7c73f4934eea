#include "run/delivery.hpp"

#include "base/os.hpp"
#include "column/splice.hpp"
#include "run/host_result.hpp"

namespace texeldb::detail {
namespace {

std::span<const std::byte> bytes_in(const SharedBytes& array) {
    return {static_cast<const std::byte*>(array.data.get()), array.size};
}

} // namespace

DeviceResult* Delivery::resident() const {
    return std::holds_alternative<DeviceResult*>(destination_)
               ? std::get<DeviceResult*>(destination_)
               : nullptr;
}

const ResultView* Delivery::view() const {
    return std::holds_alternative<const ResultView*>(destination_)
               ? std::get<const ResultView*>(destination_)
               : nullptr;
}

std::vector<std::byte*> Delivery::open_on_host(std::size_t rows, bool drops_rows) {
    rows_ = rows;
    drops_rows_ = drops_rows;
    if (view() != nullptr && !drops_rows) {
        made_.reset();
        return places_ = places_in(*view(), plan_, rows, read_);
    }
    std::vector<std::byte*> places;
    made_.emplace();
    for (const std::size_t width : plan_.row_bytes()) {
        const std::shared_ptr<std::byte> memory = os::allocate(rows * width);
        made_->push_back({memory, rows * width});
        places.push_back(memory.get());
    }
    return places;
}

void Delivery::adopt(std::vector<SharedBytes> arrays, std::size_t rows) {
    made_ = std::move(arrays);
    rows_ = rows;
}

void Delivery::leave_out_dropped_rows() {
    const std::vector<std::size_t> widths = plan_.row_bytes();
    const SharedBytes dropped = std::exchange(made_->at(plan_.mask_array(0)), {});
    const KeptRows kept({static_cast<const std::uint8_t*>(dropped.data.get()), rows_});
    for (std::size_t i = 0; i < widths.size(); ++i) {
        if (i != plan_.mask_array(0)) {
            made_->at(i) = kept.of(made_->at(i), widths[i]);
        }
    }
    rows_ = kept.size();
}

void Delivery::close_on_host(const Device* device, Stream* stream) {
    if (drops_rows_) {
        leave_out_dropped_rows();
    }
    if (resident() != nullptr) {
        open_on_device(*device, rows_);
        for (std::size_t i = 0; i < buffers_.size(); ++i) {
            stream->write(buffers_[i], 0, bytes_in(made_->at(i)));
            stream->finish();
        }
        close_on_device(*stream);
    } else if (view() == nullptr) {
        *std::get<Result*>(destination_) = result_of(plan_, *made_, dictionary_);
    } else {
        if (made_) {
            places_ = places_in(*view(), plan_, rows_, read_);
            for (std::size_t i = 0; i < places_.size(); ++i) {
                std::ranges::copy(bytes_in(made_->at(i)), places_[i]);
            }
        }
        fill_other_masks(*view(), plan_, rows_, places_);
    }
}

std::vector<Buffer> Delivery::open_on_device(const Device& device, std::size_t rows) {
    rows_ = rows;
    if (resident() != nullptr) {
        return buffers_ =
                   claimed_.emplace(*resident(), device, allocate_, plan_, rows, read_, dictionary_)
                       .buffers();
    }
    places_ = open_on_host(rows, false);
    for (const std::size_t width : plan_.row_bytes()) {
        const bool is_left_out =
            buffers_.size() == plan_.mask_array(0) && plan_.masks_dropped_rows();
        buffers_.push_back(is_left_out ? Buffer() : allocate_(rows * width));
    }
    return buffers_;
}

void Delivery::close_on_device(Stream& stream) {
    if (claimed_) {
        claimed_->finish(stream);
        return;
    }
    stream.finish();
    const std::vector<std::size_t> widths = plan_.row_bytes();
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
        read_now(stream, buffers_[i], 0, {places_[i], buffers_[i] ? rows_ * widths[i] : 0});
    }
    close_on_host(nullptr, nullptr);
}

} // namespace texeldb::detail
