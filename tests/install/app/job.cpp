// A kernel, a lookup and a query on a pack that is linked into the program. job.c is the same in C.

#include "airports.h"

#include <texeldb/texeldb.hpp>

#include <CL/cl.h>

#include <iostream>

int main() {
    const texeldb::Database db(
        texeldb::Pack::from_bytes(std::as_bytes(std::span(airports, airports_size))));
    const std::vector<std::string> codes{"SFO", "OSL", "BGO"};

    const auto program = texeldb::Handle<cl_program>::adopt(db.build_file("job.cl"));
    const auto kernel =
        texeldb::Handle<cl_kernel>::adopt(clCreateKernel(program.get(), "elevations", nullptr));
    db.bind(kernel.get(), 0);
    texeldb::DeviceColumn array = db.upload(codes);
    cl_mem buffer = array.values.get();
    clSetKernelArg(kernel.get(), 1, sizeof(cl_mem), static_cast<void*>(&buffer));
    clEnqueueNDRangeKernel(db.queue(), kernel.get(), 1, nullptr, &array.size, nullptr, 0, nullptr,
                           nullptr);
    array.type = texeldb::Type::uint32;
    std::cout << "kernel: " << db.download(array).format(1) << '\n';

    std::cout << "lookup: " << db.table("airports").lookup(codes)["country"].text(0) << '\n';

    const texeldb::Statement sum = db.prepare(
        "SELECT sum(elevation) AS total FROM input JOIN airports ON iata = code WHERE country = ?",
        {{"code", texeldb::Type::string}});
    std::cout << "query: " << sum.run(codes, {.parameters = {"NO"}})["total"].format(0) << '\n';

    // The exception's type must cross a shared library's edge.
    try {
        (void)db.table("heliports");
    } catch (const texeldb::Error& error) {
        std::cout << "error: " << error.what() << '\n';
    }
}
