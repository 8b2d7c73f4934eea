#include "device/device.hpp"

namespace texeldb::detail {

std::string Device::why_foreign(const Buffer& buffer) const {
    if (info_.backend == Backend::cuda) {
        return "is not in the memory of " + info_.platform + ", where the database is open";
    }
    return buffer.get() == nullptr
               ? "is CUDA's, and the database is not; open it on the device 'cuda'"
               : "belongs to another OpenCL context; open the database on that context's queue";
}

} // namespace texeldb::detail
