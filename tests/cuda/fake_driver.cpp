// A stand-in for libcuda.so.1 with two cards. Their memory is the host's, and their kernels do
// nothing. A test can make any call fail, and can count what has not been released.

#include "device/cuda/driver.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace {

using namespace texeldb::detail::cuda;

constexpr Status invalid_value = 1;
constexpr Status invalid_context = 201;

struct Block {
    std::vector<std::byte> bytes;
    MemoryType type;
    int card;
};

std::recursive_mutex mutex;
std::map<Address, Block> blocks;
std::map<std::string, int, std::less<>> calls;
long held = 0;
std::uintptr_t last_handle = 16;
std::uintptr_t last_stream = 0;
long calls_to_failure = -1;
Status failure = success;
int version = 12090;
bool is_capturing = false;
thread_local std::vector<int> entered;

template <class T = void>
T* at(std::uintptr_t address) {
    return reinterpret_cast<T*>(address); // NOLINT(performance-no-int-to-ptr)
}

Address allocate(std::size_t bytes, MemoryType type, int card) {
    Block block{std::vector<std::byte>(bytes), type, card};
    const auto address = reinterpret_cast<std::uintptr_t>(block.bytes.data());
    blocks.emplace(address, std::move(block));
    return address;
}

const Block* block_at(Address address) {
    const auto after = blocks.upper_bound(address);
    const bool is_inside =
        after != blocks.begin() &&
        address < std::prev(after)->first + std::prev(after)->second.bytes.size();
    return is_inside ? &std::prev(after)->second : nullptr;
}

Status move_bytes(void* to, const void* from, std::size_t bytes, Address on_card) {
    if (block_at(on_card) == nullptr || block_at(on_card) != block_at(on_card + bytes - 1)) {
        return invalid_value;
    }
    std::memmove(to, from, bytes);
    return success;
}

int attribute(Attribute wanted) {
    static const std::map<Attribute, int> answers{{Attribute::threads_per_block, 1024},
                                                  {Attribute::shared_bytes_per_block, 49152},
                                                  {Attribute::multiprocessors, 4},
                                                  {Attribute::texture_width, 131072},
                                                  {Attribute::texture_height, 65536},
                                                  {Attribute::second_cache_bytes, 50 << 20},
                                                  {Attribute::linear_texture_width, 1 << 28},
                                                  {Attribute::capability_major, 9}};
    return answers.contains(wanted) ? answers.at(wanted) : 0;
}

enum class Kind : std::uint8_t {
    anywhere, ///< It needs no context, and never fails.
    release,  ///< It needs one, and never fails.
    work,
};

std::map<std::string, void*, std::less<>> functions;

/// Each lambda has a type of its own, and so a C function of its own.
template <class... Arguments, class Body>
void offer(const char* name, Kind kind, Body /*body*/) {
    static const std::pair self(name, kind);
    const auto function = [](Arguments... arguments) -> Status {
        const std::scoped_lock lock(mutex);
        ++calls[self.first];
        if (self.second != Kind::anywhere && entered.empty()) {
            return invalid_context;
        }
        const bool counts = self.second == Kind::work && calls_to_failure >= 0;
        if (counts && calls_to_failure-- == 0) {
            return failure;
        }
        if constexpr (std::is_void_v<decltype(Body()(arguments...))>) {
            Body()(arguments...);
            return success;
        } else {
            return Body()(arguments...);
        }
    };
    functions[name] = reinterpret_cast<void*>(+function);
}

void make(void* handle) {
    ++held;
    *static_cast<std::uintptr_t*>(handle) = ++last_handle;
}

void offer_devices() {
    using enum Kind;
    offer<>("cuInit", anywhere, [] {});
    offer<int*>("cuDriverGetVersion", anywhere, [](int* out) { *out = version; });
    offer<Status, const char**>("cuGetErrorName", anywhere, [](Status status, const char** out) {
        *out = status == out_of_memory ? "CUDA_ERROR_OUT_OF_MEMORY" : "CUDA_ERROR_UNKNOWN";
    });
    offer<int*>("cuDeviceGetCount", anywhere, [](int* out) { *out = 2; });
    offer<int*, int>("cuDeviceGet", anywhere, [](int* out, int card) { *out = card; });
    offer<char*>("cuDeviceGetName", anywhere,
                 [](char* out) { std::ranges::copy("Fake card", out); });
    offer<std::size_t*>("cuDeviceTotalMem", anywhere, [](std::size_t* out) { *out = 1UL << 32; });
    offer<int*, Attribute>("cuDeviceGetAttribute", anywhere,
                           [](int* out, Attribute wanted) { *out = attribute(wanted); });
    offer<long*, int>("cuDevicePrimaryCtxRetain", anywhere, [](long* out, int card) {
        ++held;
        *out = card + 1;
    });
    offer<>("cuDevicePrimaryCtxRelease", anywhere, [] { --held; });
    offer<long>("cuCtxPushCurrent", anywhere,
                [](long context) { entered.push_back(static_cast<int>(context - 1)); });
    offer<>("cuCtxPopCurrent", release, [] { entered.pop_back(); });
    offer<>("cuCtxSynchronize", work, [] {});
    offer<>("cuThreadExchangeStreamCaptureMode", anywhere, [] {});
}

void offer_memory() {
    using enum Kind;
    offer<Address*, std::size_t>("cuMemAlloc", work, [](Address* out, std::size_t bytes) {
        *out = allocate(bytes, MemoryType::device, entered.back());
    });
    offer<Address*, std::size_t>("cuMemHostAlloc", work, [](Address* out, std::size_t bytes) {
        *out = allocate(bytes, MemoryType::host, entered.back());
    });
    offer<Address>("cuMemFree", release, [](Address address) { blocks.erase(address); });
    offer<Address>("cuMemFreeHost", release, [](Address address) { blocks.erase(address); });
    offer<int*, PointerAttribute, Address>(
        "cuPointerGetAttribute", anywhere, [](int* out, PointerAttribute wanted, Address address) {
            const Block* const block = block_at(address);
            if (block != nullptr) {
                *out = wanted == PointerAttribute::ordinal ? block->card
                                                           : static_cast<int>(block->type);
            }
            return block != nullptr ? success : invalid_value;
        });
    offer<void*>("cuArrayCreate", work, [](void* out) { make(out); });
    offer<void*>("cuTexObjectCreate", work, [](void* out) { make(out); });
    offer<>("cuArrayDestroy", release, [] { --held; });
    offer<>("cuTexObjectDestroy", release, [] { --held; });
    offer<Address, void*, std::size_t>("cuMemcpyHtoDAsync", work,
                                       [](Address to, void* from, std::size_t bytes) {
                                           return move_bytes(at(to), from, bytes, to);
                                       });
    offer<void*, Address, std::size_t>("cuMemcpyDtoHAsync", work,
                                       [](void* to, Address from, std::size_t bytes) {
                                           return move_bytes(to, at(from), bytes, from);
                                       });
    offer<Address, Address, std::size_t>("cuMemcpyDtoDAsync", work,
                                         [](Address to, Address from, std::size_t bytes) {
                                             return move_bytes(at(to), at(from), bytes, to);
                                         });
    offer<Address, unsigned char, std::size_t>(
        "cuMemsetD8Async", work, [](Address to, unsigned char value, std::size_t bytes) {
            return move_bytes(at(to), std::vector(bytes, value).data(), bytes, to);
        });
    offer<>("cuMemcpy2DAsync", work, [] {});
}

void offer_work() {
    using enum Kind;
    offer<void*>("cuModuleLoadData", work, [](void* out) { make(out); });
    offer<void*>("cuStreamCreate", work, [](void* out) { make(out); });
    offer<void*>("cuEventCreate", work, [](void* out) { make(out); });
    offer<>("cuModuleUnload", release, [] { --held; });
    offer<>("cuStreamDestroy", release, [] { --held; });
    offer<>("cuEventDestroy", release, [] { --held; });
    offer<long*>("cuModuleGetFunction", work, [](long* out) { *out = 1; });
    offer<int*>("cuFuncGetAttribute", work, [](int* out) { *out = 1024; });
    offer<std::uintptr_t, int*>("cuStreamIsCapturing", work,
                                [](std::uintptr_t, int* out) { *out = is_capturing ? 1 : 0; });
    offer<void*, int, int, int, int, int, int, int, std::uintptr_t>(
        "cuLaunchKernel", work,
        [](void*, int, int, int, int, int, int, int, std::uintptr_t stream) {
            last_stream = stream;
        });
    offer<>("cuStreamSynchronize", work, [] {});
    offer<>("cuStreamWaitEvent", work, [] {});
    offer<>("cuEventRecord", work, [] {});
    offer<>("cuEventQuery", release, [] {});
    offer<>("cuEventSynchronize", work, [] {});
}

} // namespace

#pragma GCC visibility push(default)
extern "C" {

// NOLINTNEXTLINE(readability-identifier-naming)
Status cuGetProcAddress_v2(const char* name, void** out) {
    if (functions.empty()) {
        offer_devices();
        offer_memory();
        offer_work();
    }
    *out = functions.contains(name) ? functions.at(name) : nullptr;
    return success;
}

/// After so many calls that can fail, the next one does. -1 is never. Gives the count that was
/// left.
long fake_fail_after(long count, Status status) {
    failure = status;
    return std::exchange(calls_to_failure, count);
}

long fake_held() { return held + static_cast<long>(blocks.size() + entered.size()); }
long fake_calls(const char* name) { return calls[name]; }
std::uintptr_t fake_last_stream() { return last_stream; }
void fake_set_version(int its_version) { version = its_version; }
void fake_capture(bool captures) { is_capturing = captures; }
Address fake_allocate(std::size_t bytes, int card) {
    return allocate(bytes, MemoryType::device, card);
}
void fake_free(Address address) { blocks.erase(address); }
}
#pragma GCC visibility pop
