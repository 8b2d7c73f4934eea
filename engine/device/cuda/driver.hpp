#pragma once

#include "base/shared_library.hpp"

#include <texeldb/cuda.hpp>

#include <array>
#include <cstdint>
#include <string_view>

/// As much of CUDA's driver API as the engine uses, as of CUDA 12.0. It is declared here and loaded
/// at run time, so that neither building nor starting needs any of CUDA.
namespace texeldb::detail::cuda {

using Status = int;
using Address = std::uint64_t;
using RawStream = CUstream_st*;
using RawContext = struct ContextTag*;
using RawEvent = struct EventTag*;
using RawModule = struct ModuleTag*;
using RawFunction = struct FunctionTag*;
using RawArray = struct ArrayTag*;

inline constexpr int api_version = 12000;

inline constexpr Status success = 0;
inline constexpr Status out_of_memory = 2;
inline constexpr Status stub_library = 34;
inline constexpr Status no_device = 100;
inline constexpr Status not_ready = 600;

// The driver takes each of these as an int.
// NOLINTBEGIN(performance-enum-size)
enum class Attribute : int {
    threads_per_block = 1,
    shared_bytes_per_block = 8,
    multiprocessors = 16,
    integrated = 18,
    texture_width = 22,
    texture_height = 23,
    second_cache_bytes = 38,
    linear_texture_width = 69,
    capability_major = 75,
    capability_minor = 76,
};
enum class PointerAttribute : int { memory_type = 2, ordinal = 9 };
enum class MemoryType : int { none = 0, host = 1, device = 2, array = 3 };
enum class TexelFormat : int { uint32 = 3 };
enum class ResourceType : int { array = 0, linear = 2 };
// NOLINTEND(performance-enum-size)

struct ArrayDescription {
    std::size_t width = 0;
    std::size_t height = 0;
    TexelFormat format = TexelFormat::uint32;
    unsigned channels = 4;
};

struct ResourceDescription {
    ResourceType type = ResourceType::linear;
    std::uint64_t memory =
        0; ///< An `Address`, or a `RawArray`, which takes none of the next three.
    int format = 0;
    unsigned channels = 0;
    std::size_t bytes = 0;
    std::array<int, 26> reserved{};
    unsigned flags = 0;
};

struct TextureDescription {
    std::array<int, 3> address_modes{1, 1, 1}; ///< Clamped.
    int filter_mode = 0;
    unsigned flags = 1; ///< Integers are read as they are.
    std::array<int, 21> rest{};
};

struct RectangleCopy {
    struct Side {
        std::size_t x_bytes = 0;
        std::size_t y = 0;
        MemoryType type = MemoryType::none;
        const void* host = nullptr;
        Address device = 0;
        RawArray array = nullptr;
        std::size_t pitch = 0;
    };

    Side from;
    Side to;
    std::size_t width_bytes = 0;
    std::size_t height = 0;
};

/// A function that was found by name, and that takes the type of whatever it is assigned to.
struct Symbol {
    void* address;

    template <class Function>
    operator Function*() const {
        return reinterpret_cast<Function*>(address);
    }
};

template <class... Arguments>
using Entry = Status (*)(Arguments...);

class Driver {
    [[nodiscard]] Symbol find(const char* name) const;
    Entry<const char*, void**, int, std::uint64_t, int*> get_address_;

public:
    explicit Driver(const os::SharedLibrary& library);

    Entry<unsigned> init = find("cuInit");
    Entry<int*> version = find("cuDriverGetVersion");
    Entry<Status, const char**> error_name = find("cuGetErrorName");

    Entry<int*> device_count = find("cuDeviceGetCount");
    Entry<int*, int> device_at = find("cuDeviceGet");
    Entry<char*, int, int> device_name = find("cuDeviceGetName");
    Entry<std::size_t*, int> device_memory = find("cuDeviceTotalMem");
    Entry<int*, Attribute, int> device_attribute = find("cuDeviceGetAttribute");

    Entry<RawContext*, int> retain_context = find("cuDevicePrimaryCtxRetain");
    Entry<int> release_context = find("cuDevicePrimaryCtxRelease");
    Entry<RawContext> push_context = find("cuCtxPushCurrent");
    Entry<RawContext*> pop_context = find("cuCtxPopCurrent");
    Entry<> finish_context = find("cuCtxSynchronize");
    Entry<int*> exchange_capture_mode = find("cuThreadExchangeStreamCaptureMode");

    Entry<Address*, std::size_t> allocate = find("cuMemAlloc");
    Entry<Address> free = find("cuMemFree");
    Entry<void**, std::size_t, unsigned> allocate_pinned = find("cuMemHostAlloc");
    Entry<void*> free_pinned = find("cuMemFreeHost");
    Entry<void*, PointerAttribute, Address> pointer_attribute = find("cuPointerGetAttribute");
    Entry<RawArray*, const ArrayDescription*> make_array = find("cuArrayCreate");
    Entry<RawArray> destroy_array = find("cuArrayDestroy");
    Entry<std::uint64_t*, const ResourceDescription*, const TextureDescription*, const void*>
        make_texture = find("cuTexObjectCreate");
    Entry<std::uint64_t> destroy_texture = find("cuTexObjectDestroy");

    Entry<RawModule*, const void*> load_module = find("cuModuleLoadData");
    Entry<RawModule> unload_module = find("cuModuleUnload");
    Entry<RawFunction*, RawModule, const char*> module_function = find("cuModuleGetFunction");
    Entry<int*, int, RawFunction> function_attribute = find("cuFuncGetAttribute");

    Entry<RawStream*, unsigned> make_stream = find("cuStreamCreate");
    Entry<RawStream> destroy_stream = find("cuStreamDestroy");
    Entry<RawStream> finish_stream = find("cuStreamSynchronize");
    Entry<RawStream, int*> is_capturing = find("cuStreamIsCapturing");
    Entry<RawStream, RawEvent, unsigned> wait_in_stream = find("cuStreamWaitEvent");
    Entry<Address, const void*, std::size_t, RawStream> write = find("cuMemcpyHtoDAsync");
    Entry<void*, Address, std::size_t, RawStream> read = find("cuMemcpyDtoHAsync");
    Entry<Address, Address, std::size_t, RawStream> copy = find("cuMemcpyDtoDAsync");
    Entry<const RectangleCopy*, RawStream> copy_rectangle = find("cuMemcpy2DAsync");
    Entry<Address, unsigned char, std::size_t, RawStream> fill = find("cuMemsetD8Async");
    Entry<RawFunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
          RawStream, void**, void**>
        launch = find("cuLaunchKernel");

    Entry<RawEvent*, unsigned> make_event = find("cuEventCreate");
    Entry<RawEvent> destroy_event = find("cuEventDestroy");
    Entry<RawEvent, RawStream> record_event = find("cuEventRecord");
    Entry<RawEvent> query_event = find("cuEventQuery");
    Entry<RawEvent> await_event = find("cuEventSynchronize");
};

/// Null on a machine without one. Throws if it is too old.
const Driver* find_driver();
/// For after a device has been found.
inline const Driver& driver() { return *find_driver(); }

/// Throws "CUDA could not `action`" unless it went well.
void check(Status status, std::string_view action);

} // namespace texeldb::detail::cuda
