#include "faults/disguise.hpp"

#include "faults/ledger.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <vector>

namespace texeldb::test::layer {
namespace {

cl_icd_dispatch driver;

Disguise worn() { return Ledger::instance().disguise(); }

bool exceeds(std::size_t value, std::size_t limit) { return limit != 0 && value > limit; }

template <class Value>
void cap(void* answer, std::size_t limit) {
    if (Value& value = *static_cast<Value*>(answer); exceeds(value, limit)) {
        value = limit;
    }
}

void deny_unless(bool allowed, void* answer) {
    if (!allowed) {
        *static_cast<cl_bool*>(answer) = CL_FALSE;
    }
}

void hide_fp64(char* extensions) {
    constexpr const char* fp64 = "cl_khr_fp64";
    if (char* const found = std::strstr(extensions, fp64)) {
        std::ranges::fill_n(found, std::strlen(fp64), ' ');
    }
}

void alter(cl_device_info name, void* answer, const Disguise& as) {
    switch (name) {
    case CL_DEVICE_TYPE:
        if (as.discrete_gpu) {
            *static_cast<cl_device_type*>(answer) = CL_DEVICE_TYPE_GPU;
        }
        return;
    case CL_DEVICE_EXTENSIONS:
        if (!as.fp64) {
            hide_fp64(static_cast<char*>(answer));
        }
        return;
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return deny_unless(!as.discrete_gpu, answer);
    case CL_DEVICE_IMAGE_SUPPORT:
        return deny_unless(as.images, answer);
    case CL_DEVICE_COMPILER_AVAILABLE:
        return deny_unless(as.compiler, answer);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return cap<cl_ulong>(answer, as.memory_bytes);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return cap<cl_ulong>(answer, as.allocation_bytes);
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return cap<cl_ulong>(answer, as.local_memory_bytes);
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT:
        return cap<std::size_t>(answer, as.image_side);
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:
        return cap<std::size_t>(answer, as.image_buffer_texels);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return cap<std::size_t>(answer, as.work_group_size);
    case CL_DEVICE_MAX_PARAMETER_SIZE:
        return cap<std::size_t>(answer, as.argument_bytes);
    case CL_DEVICE_SINGLE_FP_CONFIG:
        if (!as.rounds_to_nearest) {
            *static_cast<cl_device_fp_config*>(answer) = CL_FP_ROUND_TO_ZERO;
        }
        if (!as.keeps_denormals) {
            *static_cast<cl_device_fp_config*>(answer) &= ~cl_device_fp_config{CL_FP_DENORM};
        }
        return;
    default:
        return;
    }
}

cl_int get_device_info(cl_device_id device, cl_device_info name, std::size_t size, void* answer,
                       std::size_t* needed) {
    const cl_int status = driver.clGetDeviceInfo(device, name, size, answer, needed);
    if (status == CL_SUCCESS && answer != nullptr) {
        alter(name, answer, worn());
    }
    return status;
}

cl_int get_work_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                           std::size_t size, void* answer, std::size_t* needed) {
    const cl_int status =
        driver.clGetKernelWorkGroupInfo(kernel, device, name, size, answer, needed);
    if (status == CL_SUCCESS && answer != nullptr && name == CL_KERNEL_WORK_GROUP_SIZE) {
        cap<std::size_t>(answer, worn().work_group_size);
    }
    return status;
}

cl_mem refuse(cl_int error, cl_int* status) {
    if (status != nullptr) {
        *status = error;
    }
    return nullptr;
}

/// A new buffer holds rubbish, never the zeros or old answers that would hide a missing write.
cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t bytes, void* host,
                     cl_int* status) {
    if (exceeds(bytes, worn().allocation_bytes)) {
        return refuse(CL_INVALID_BUFFER_SIZE, status);
    }
    if (exceeds(Ledger::instance().bytes_in_use() + bytes, worn().memory_bytes)) {
        return refuse(CL_MEM_OBJECT_ALLOCATION_FAILURE, status);
    }
    if (host != nullptr) {
        return driver.clCreateBuffer(context, flags, bytes, host, status);
    }
    std::string rubbish(bytes, '\xA5');
    return driver.clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, bytes, rubbish.data(),
                                 status);
}

cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                    const cl_image_desc* shape, void* host, cl_int* status) {
    const Disguise as = worn();
    if (!as.images) {
        return refuse(CL_INVALID_OPERATION, status);
    }
    if (shape->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER
            ? exceeds(shape->image_width, as.image_buffer_texels)
            : exceeds(std::max(shape->image_width, shape->image_height), as.image_side)) {
        return refuse(CL_INVALID_IMAGE_SIZE, status);
    }
    return driver.clCreateImage(context, flags, format, shape, host, status);
}

void spoil_reads(std::string& source, const Disguise& as) {
    const auto flip_bit_after = [&](std::string_view opening, std::string_view flip) {
        if (const std::size_t at = source.find(opening); at != std::string::npos) {
            source.insert(source.find("return ", at) + 7, flip);
        }
    };
    const bool is_image = source.find("read_image") != std::string::npos;
    if (is_image ? as.spoils_images : as.spoils_buffers) {
        flip_bit_after("uint4 texeldb_texel(", "(uint4)(0, 0, 0, 1) ^ ");
    }
}

bool requires_too_much(const std::string& source, const Disguise& as) {
    constexpr std::string_view marker = "\nKERNEL_OF_SIZE(";
    const std::size_t at = source.find(marker);
    return at != std::string::npos &&
           exceeds(std::stoul(source.substr(at + marker.size(), 9)), as.required_group_size);
}

void leave_copy(const std::string& source) {
    if (const char* const folder = std::getenv("TEXELDB_SOURCES")) {
        const std::string name = std::to_string(std::hash<std::string>()(source)) + ".cl";
        std::ofstream(std::filesystem::path(folder) / name) << source;
    }
}

/// Takes the types that the device is not to have out of the language.
cl_program create_program(cl_context context, cl_uint count, const char** texts,
                          const std::size_t* lengths, cl_int* status) {
    const Disguise as = worn();
    std::string source;
    if (!as.fp64) {
        source += "#undef cl_khr_fp64\n#define double no_fp64\n";
    }
    if (!as.images) {
        source += "#define image2d_t no_images\n#define image1d_buffer_t no_images\n";
    }
    for (cl_uint i = 0; i < count; ++i) {
        const bool counted = lengths != nullptr && lengths[i] != 0;
        source.append(texts[i], counted ? lengths[i] : std::strlen(texts[i]));
    }
    spoil_reads(source, as);
    leave_copy(source);
    source += requires_too_much(source, as) ? "\n#error too few registers" : "";
    const char* text = source.c_str();
    return driver.clCreateProgramWithSource(context, 1, &text, nullptr, status);
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
              const std::size_t* offset, const std::size_t* global, const std::size_t* group,
              cl_uint wait_count, const cl_event* waits, cl_event* event) {
    const Disguise as = worn();
    if (group != nullptr && exceeds(group[0], as.work_group_size)) {
        return CL_INVALID_WORK_GROUP_SIZE;
    }
    cl_uint arguments = 0;
    driver.clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof arguments, &arguments, nullptr);
    if (exceeds(arguments * sizeof(cl_mem), as.argument_bytes)) {
        return CL_OUT_OF_RESOURCES;
    }
    cl_ulong local_bytes = 0;
    driver.clGetKernelWorkGroupInfo(kernel, nullptr, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes,
                                    &local_bytes, nullptr);
    if (exceeds(local_bytes, as.local_memory_bytes)) {
        return CL_OUT_OF_RESOURCES;
    }
    return driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, group,
                                         wait_count, waits, event);
}

} // namespace

cl_icd_dispatch disguised(const cl_icd_dispatch& functions) {
    driver = functions;
    cl_icd_dispatch altered = functions;
    altered.clGetDeviceInfo = get_device_info;
    altered.clGetKernelWorkGroupInfo = get_work_group_info;
    altered.clCreateBuffer = create_buffer;
    altered.clCreateImage = create_image;
    altered.clCreateProgramWithSource = create_program;
    altered.clEnqueueNDRangeKernel = launch;
    return altered;
}

} // namespace texeldb::test::layer
