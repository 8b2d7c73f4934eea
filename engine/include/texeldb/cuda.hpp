#pragma once

// For a database that is open on a CUDA device. None of it needs CUDA's headers.

#include <texeldb/handles.hpp>

#include <cstddef>
#include <functional>
#include <optional>

struct CUstream_st; // NOLINT(readability-identifier-naming): `cudaStream_t` points to one.

namespace texeldb {

/// How a call on resident arrays fits into the caller's own work.
struct CudaOptions {
    /// The work is enqueued there. Null is the default stream.
    CUstream_st* stream = nullptr;
    /// Makes the call's buffers, aligned to 16 bytes, from a pool that is ordered by that stream.
    /// Without it they are the engine's, and releasing one waits for the card.
    std::function<Buffer(std::size_t bytes)> allocate{};
};

/// The caller's memory on a card, which must last until the work on it has ended. `owner` is kept
/// for as long as the buffer is.
TEXELDB_API Buffer cuda_buffer(const void* address, std::size_t bytes,
                               std::shared_ptr<const void> owner = {});

/// Where a buffer lies on its card. Null for one that is not CUDA's.
TEXELDB_API void* cuda_address(const Buffer& buffer);

/// The number of the card that holds an address, as in "cuda:N". Nothing for any other memory.
TEXELDB_API std::optional<int> cuda_ordinal(const void* address);

/// Has the stream's later work wait for an event of a CUDA database, such as a result's `done`.
TEXELDB_API void cuda_wait(CUstream_st* stream, const Event& event);

} // namespace texeldb
