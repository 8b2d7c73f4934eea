#pragma once

// What the manual's C++ fragments take as given.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <texeldb/datasets.hpp>
#include <texeldb/texeldb.hpp>

#include <cassert>
#include <cstring>
#include <iostream>

struct ProgressBar {
    void set(std::size_t done, std::size_t total) const { assert(done <= total); }
};

inline void my_next_kernel(cl_mem values, cl_mem missing, cl_event ready) {
    assert(values != nullptr && missing != nullptr && clWaitForEvents(1, &ready) == CL_SUCCESS);
}

inline texeldb::Handle<cl_kernel> build_and_bind(const texeldb::Database& db) {
    const auto program = texeldb::Handle<cl_program>::adopt(db.build(R"(#include "texeldb.cl"
        __kernel void price(TEXELDB db, __global float* out) { *out = prices_price(db, 0); })"));
    auto kernel =
        texeldb::Handle<cl_kernel>::adopt(clCreateKernel(program.get(), "price", nullptr));
    db.bind(kernel.get(), 0);
    cl_mem out = clCreateBuffer(db.context(), CL_MEM_WRITE_ONLY, sizeof(float), nullptr, nullptr);
    clSetKernelArg(kernel.get(), 1, sizeof out, &out);
    return kernel;
}

inline void enqueue(cl_command_queue queue, const texeldb::Handle<cl_kernel>& kernel) {
    assert(clEnqueueTask(queue, kernel.get(), 0, nullptr, nullptr) == CL_SUCCESS);
}

inline cl_event completed_event(cl_context context) {
    cl_event event = clCreateUserEvent(context, nullptr);
    clSetUserEventStatus(event, CL_COMPLETE);
    return event;
}

#define GIVEN_NAMES                                                                                \
    const texeldb::Pack pack = texeldb::Pack::open("prices.texel");                                \
    const texeldb::Database application(pack);                                                     \
    cl_command_queue my_queue = application.queue();                                               \
    const std::vector<std::string> codes{"SFO", "OSL"};                                            \
    const std::vector<std::int32_t> ids{1, 0, 1};                                                  \
    const std::size_t count = ids.size();                                                          \
    const texeldb::DeviceColumn resident_ids = application.upload(ids);                            \
    cl_mem my_buffer = resident_ids.values.get();                                                  \
    cl_event rows_written = completed_event(application.context());                                \
    cl_event ids_written = rows_written;                                                           \
    cl_event ids_read_back = rows_written;                                                         \
    const ProgressBar bar;                                                                         \
    const bool stop_requested = false;
