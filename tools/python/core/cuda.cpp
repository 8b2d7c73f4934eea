// Memory and streams of CUDA, to and from the array libraries.

#include "device/cuda/backend.hpp"
#include "plain.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/pair.h>

namespace texeldb::python {
namespace {

/// The engine may let go of it on any thread, with the GIL or without.
std::shared_ptr<const nb::object> shared_with_engine(nb::object object) {
    return {new nb::object(std::move(object)), [](nb::object* kept) {
                if (nb::is_alive()) {
                    const nb::gil_scoped_acquire held;
                    delete kept;
                }
            }};
}

Buffer buffer_at(std::uintptr_t address, std::size_t bytes, nb::object owner) {
    return cuda_buffer(handle_at<const void*>(address), bytes,
                       shared_with_engine(std::move(owner)));
}

/// `allocate` is None, or gives an address and its owner for a number of bytes.
void init_cuda_options(CudaOptions* self, std::uintptr_t stream, const nb::object& allocate) {
    new (self) CudaOptions{.stream = handle_at<CUstream_st*>(stream)};
    if (!allocate.is_none()) {
        self->allocate = [function = shared_with_engine(allocate)](std::size_t bytes) {
            const nb::gil_scoped_acquire held;
            const nb::object made = (*function)(bytes);
            return buffer_at(nb::cast<std::uintptr_t>(made[0]), bytes, made[1]);
        };
    }
}

DeviceColumn column_on_card(const std::string& type, std::size_t rows, const Buffer& values,
                            const std::vector<std::pair<std::size_t, std::ptrdiff_t>>& strides,
                            const Buffer* nulls) {
    DeviceColumn column{parse_type(type), rows, values, nulls != nullptr ? *nulls : Buffer()};
    for (const auto& [count, step] : strides) {
        column.strides.push_back({count, step});
    }
    return column;
}

/// The owner, the address, DLPack's code and bits for the type, the shape and the strides.
nb::tuple read_capsule(const nb::ndarray<nb::ro>& array) {
    using Imported = nb::ndarray<nb::ro>;
    const nb::capsule owner(new Imported(array),
                            [](void* kept) noexcept { delete static_cast<Imported*>(kept); });
    return nb::make_tuple(owner, address_of(array.data()), array.dtype().code, array.dtype().bits,
                          std::vector(array.shape_ptr(), array.shape_ptr() + array.ndim()),
                          std::vector(array.stride_ptr(), array.stride_ptr() + array.ndim()));
}

nb::object exported(std::uintptr_t address, std::uint8_t code, std::uint8_t bits,
                    const std::vector<std::size_t>& shape, int ordinal, nb::handle owner) {
    return nb::ndarray<nb::array_api>(handle_at<void*>(address), shape.size(), shape.data(), owner,
                                      nullptr, {code, bits, 1}, nb::device::cuda::value, ordinal)
        .cast(nb::rv_policy::reference);
}

} // namespace

void bind_cuda(nb::module_& module) {
    using namespace nb::literals;
    nb::class_<Buffer>(module, "CudaBuffer")
        .def_static("at", buffer_at, "address"_a, "size"_a, "owner"_a.none());
    nb::class_<CudaOptions>(module, "CudaOptions")
        .def("__init__", init_cuda_options, "stream"_a = 0, "allocate"_a = nb::none());
    module.def("cuda_column", column_on_card, "type"_a, "rows"_a, "values"_a, "strides"_a,
               "nulls"_a.none());
    module.def("cuda_columns", plain_columns);
    module.def("cuda_ordinal", [](std::uintptr_t address) {
        return cuda_ordinal(handle_at<const void*>(address));
    });
    module.def(
        "cuda_wait",
        [](std::uintptr_t stream, const DeviceColumn& column) {
            cuda_wait(handle_at<CUstream_st*>(stream), column.written);
        },
        WithoutGil());
    module.def("cuda_finish", detail::cuda::finish_card, WithoutGil());
    module.def("read_capsule", read_capsule, "capsule"_a.noconvert());
    module.def("exported", exported);
}

} // namespace texeldb::python
