// An OpenCL application that already has a context, a queue, buffers and a kernel moves its tables
// into TexelDB. That takes the three marked lines, and then it can switch storage without touching
// the kernel.

#include <texeldb/texeldb.hpp>

#include <CL/opencl.hpp>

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

void run(const texeldb::Pack& pack, const cl::CommandQueue& queue, texeldb::Storage storage) {
    const texeldb::Database db(pack, {.queue = queue.get(), .storage = storage}); // 1: open
    cl::Kernel kernel(cl::Program(db.build(source)), "field_at_probes");          // 2: build
    db.bind(kernel.get(), 0);                                                     // 3: bind

    std::vector<cl_uint> probes{0, 1, 2};
    std::vector<float> strengths(probes.size());
    const cl::Buffer ids(queue, probes.begin(), probes.end(), /*readOnly=*/true);
    const cl::Buffer out(queue, strengths.begin(), strengths.end(), /*readOnly=*/false);
    kernel.setArg(1, ids);
    kernel.setArg(2, out);
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, probes.size());
    cl::copy(queue, out, strengths.begin(), strengths.end());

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
    const cl::Context context(cl::Device{device.id});
    const cl::CommandQueue queue(context);

    const texeldb::Pack pack = make_tables();
    using enum texeldb::Storage;
    for (const texeldb::Storage storage : {image, image_buffer, buffer}) {
        if (device.images || storage == buffer) {
            run(pack, queue, storage);
        }
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
