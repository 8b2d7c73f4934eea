#pragma once

#include <CL/cl_icd.h>

namespace texeldb::test::layer {

/// The driver's functions, but for those that make the device live up to its `Disguise`.
cl_icd_dispatch disguised(const cl_icd_dispatch& functions);

} // namespace texeldb::test::layer
