#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

/// Controls an OpenCL layer that sits between the engine and the real driver. The loader takes it
/// from `OPENCL_LAYERS`; a test that also links to it shares the one copy.
///
/// Another program gets a lasting fault from `TEXELDB_FAULT`: "call" or "command", then how many to
/// spare, then perhaps a function's name. With `TEXELDB_SOURCES`, the device claims to be a GPU,
/// and the source of each program is left in that folder.
#pragma GCC visibility push(default)
namespace texeldb::test::layer {

enum class Stage : std::uint8_t {
    call, ///< The function returns an error and does nothing.
    /// The command is accepted but never runs. Only its event tells, and those that wait for it:
    /// the queue carries on.
    command,
};

struct Fault {
    Stage stage = Stage::call;
    std::size_t spared = 0; ///< So many go well first. Polls of one event count once.
    bool lasts = false;     ///< Whether all later ones fail too, as on a device that was lost.
    std::string function{}; ///< Such as "clBuildProgram"; empty for any.
};

void inject(const Fault& fault);
/// Ends the fault. Gives the name of the first function that it struck; empty if none.
std::string heal();

/// What the device claims to be, and is held to. Zero keeps the driver's own limit.
struct Disguise {
    bool discrete_gpu = false;
    bool images = true;
    bool fp64 = true;
    bool compiler = true;
    std::size_t memory_bytes = 0;
    std::size_t allocation_bytes = 0;
    std::size_t local_memory_bytes = 0;
    std::size_t image_side = 0;
    std::size_t image_buffer_texels = 0;
    std::size_t work_group_size = 0;
    std::size_t required_group_size = 0; ///< The compiler refuses a kernel that requires more.
    std::size_t argument_bytes = 0;
    bool rounds_to_nearest = true;
    bool keeps_denormals = true;
    /// In programs that are compiled from now on, one bit of every texel comes out wrong.
    bool spoils_buffers = false;
    bool spoils_images = false;
};

void wear(const Disguise& disguise);

/// As on Mesa, a command counts as queued until its queue is flushed. This gives how many commands
/// have waited for such a one in another queue, which there is a hang, since it was last called.
std::size_t take_stalls();

/// References taken less those given back, by kind of object. A kind that is at zero is left out.
std::map<std::string, std::ptrdiff_t> references();

} // namespace texeldb::test::layer
#pragma GCC visibility pop
