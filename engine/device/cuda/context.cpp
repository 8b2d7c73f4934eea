#include "device/cuda/context.hpp"

namespace texeldb::detail::cuda {

Context::Context(int its_ordinal) : ordinal(its_ordinal) {
    check(driver().device_at(&device_, ordinal), "find the card");
    check(driver().retain_context(&raw_, device_), "open the card");
}

Context::~Context() {
    {
        const Entered entered(*this);
        streams.destroy_all(driver().destroy_stream);
        events.destroy_all(driver().destroy_event);
        small_blocks.destroy_all(driver().free);
    }
    driver().release_context(device_);
}

// Destructors enter too, so a failure is left for the next call to report.
Context::Entered::Entered(const Context& context)
    : pushed_(driver().push_context(context.raw_) == success) {
    driver().exchange_capture_mode(&capture_mode_);
}

Context::Entered::~Entered() {
    driver().exchange_capture_mode(&capture_mode_);
    if (RawContext popped = nullptr; pushed_) {
        driver().pop_context(&popped);
    }
}

} // namespace texeldb::detail::cuda
