// An OpenCL application that already has a context, a queue, buffers and a kernel moves its tables
// into TexelDB. That takes the three marked lines, and then it can switch storage without touching
// the kernel.

#include "launch.hpp"

#include <array>
#include <iostream>

namespace {

constexpr const char* source = R"(
#include "texeldb.cl"

__kernel void field_at_probes(TEXELDB db, __global const uint* ids, __global float* out) {
    const size_t i = get_global_id(0);
    const probes_row p = probes_at(db, ids[i]);
    const field_row b = field_interpolate(db, p.x, p.y);
    out[i] = p.found && b.found ? b.strength : 0;
}
)";

texeldb::Pack make_tables() {
    using Floats = std::vector<float>;
    return texeldb::Pack({texeldb::TableBuilder("probes")
                              .add({"x", Floats{0, 0.5, 7}})
                              .add({"y", Floats{1, 0.5, 7}})
                              .build(),
                          texeldb::TableBuilder("field")
                              .axis({.name = "x", .nodes = {0, 1}})
                              .axis({.name = "y", .nodes = {0, 1}})
                              .add({"strength", Floats{10, 20, 30, 40}})
                              .precision(texeldb::Precision::f32)
                              .build()});
}

template <class Array>
texeldb::Buffer make_buffer(cl_context context, Array values) {
    return texeldb::Buffer::adopt(
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values.data(), nullptr));
}

void run(const texeldb::Pack& pack, cl_context context, cl_command_queue queue,
         texeldb::Storage storage) {
    const texeldb::Database db(pack, {.queue = queue, .storage = storage});    // 1: open
    const auto program = texeldb::Handle<cl_program>::adopt(db.build(source)); // 2: build
    const auto kernel = Kernel::adopt(clCreateKernel(program.get(), "field_at_probes", nullptr));
    db.bind(kernel.get(), 0); // 3: bind

    std::array<float, 3> strengths{};
    const std::size_t count = strengths.size();
    const texeldb::Buffer ids = make_buffer(context, std::array<cl_uint, 3>{0, 1, 2});
    const texeldb::Buffer out = make_buffer(context, strengths);
    cl_uint argument = 1;
    for (cl_mem buffer : {ids.get(), out.get()}) {
        check(
            clSetKernelArg(kernel.get(), argument++, sizeof(cl_mem), static_cast<void*>(&buffer)));
    }
    check(clEnqueueNDRangeKernel(queue, kernel.get(), 1, nullptr, &count, nullptr, 0, nullptr,
                                 nullptr));
    check(clEnqueueReadBuffer(queue, out.get(), CL_TRUE, 0, sizeof strengths, strengths.data(), 0,
                              nullptr, nullptr));

    std::cout << to_string(db.storage()) << ':';
    for (const float strength : strengths) {
        std::cout << ' ' << strength;
    }
    std::cout << '\n';
}

} // namespace

int main() try {
    // The application's own set-up, on the device that TexelDB would choose.
    const texeldb::DeviceList list = texeldb::list_devices();
    const texeldb::DeviceChoice choice = texeldb::choose_device(list);
    if (!choice.index) {
        throw std::runtime_error("a kernel needs an OpenCL device: " + choice.reason);
    }
    const texeldb::DeviceInfo& device = list.devices[*choice.index];
    std::cout << device.name << '\n';
    const auto context = texeldb::Handle<cl_context>::adopt(
        clCreateContext(nullptr, 1, &device.id, nullptr, nullptr, nullptr));
    const auto queue = texeldb::Handle<cl_command_queue>::adopt(
        clCreateCommandQueue(context.get(), device.id, 0, nullptr));

    const texeldb::Pack pack = make_tables();
    using enum texeldb::Storage;
    for (const texeldb::Storage storage : {image, image_buffer, buffer}) {
        if (device.images || storage == buffer) {
            run(pack, context.get(), queue.get(), storage);
        }
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
