#pragma once

#include <CL/cl.h>

#include <algorithm>

/// Nothing is linked to OpenCL, so that a program starts on a machine that lacks it. After this
/// header, each function's name stands for one that finds the real function at its first call.
namespace texeldb::detail::opencl {

/// Whether the machine has an OpenCL library. It may still have no driver.
bool has_library();
/// Throws if there is no such function.
void* find_function(const char* name);

template <std::size_t Size>
struct FunctionName {
    constexpr FunctionName(const char (&name)[Size]) { std::copy_n(name, Size, letters); }

    char letters[Size]{};
};

template <FunctionName Name, class Function>
struct Found;

template <FunctionName Name, class Result, class... Parameters>
struct Found<Name, Result CL_API_CALL(Parameters...)> {
    static Result CL_API_CALL call(Parameters... arguments) {
        static const auto real = reinterpret_cast<decltype(&call)>(find_function(Name.letters));
        return real(arguments...);
    }
};

} // namespace texeldb::detail::opencl

// Those that the engine or CLHPP's owners call. A name is not expanded again inside its own macro.
// NOLINTBEGIN(readability-identifier-naming)
#define TEXELDB_FOUND(name) texeldb::detail::opencl::Found<#name, decltype(::name)>::call
#define clBuildProgram TEXELDB_FOUND(clBuildProgram)
#define clCreateBuffer TEXELDB_FOUND(clCreateBuffer)
#define clCreateCommandQueue TEXELDB_FOUND(clCreateCommandQueue)
#define clCreateContext TEXELDB_FOUND(clCreateContext)
#define clCreateImage TEXELDB_FOUND(clCreateImage)
#define clCreateKernel TEXELDB_FOUND(clCreateKernel)
#define clCreateProgramWithBinary TEXELDB_FOUND(clCreateProgramWithBinary)
#define clCreateProgramWithSource TEXELDB_FOUND(clCreateProgramWithSource)
#define clCreateUserEvent TEXELDB_FOUND(clCreateUserEvent)
#define clEnqueueBarrierWithWaitList TEXELDB_FOUND(clEnqueueBarrierWithWaitList)
#define clEnqueueCopyBuffer TEXELDB_FOUND(clEnqueueCopyBuffer)
#define clEnqueueFillBuffer TEXELDB_FOUND(clEnqueueFillBuffer)
#define clEnqueueMapBuffer TEXELDB_FOUND(clEnqueueMapBuffer)
#define clEnqueueMarkerWithWaitList TEXELDB_FOUND(clEnqueueMarkerWithWaitList)
#define clEnqueueNDRangeKernel TEXELDB_FOUND(clEnqueueNDRangeKernel)
#define clEnqueueReadBuffer TEXELDB_FOUND(clEnqueueReadBuffer)
#define clEnqueueUnmapMemObject TEXELDB_FOUND(clEnqueueUnmapMemObject)
#define clEnqueueWriteBuffer TEXELDB_FOUND(clEnqueueWriteBuffer)
#define clEnqueueWriteImage TEXELDB_FOUND(clEnqueueWriteImage)
#define clFinish TEXELDB_FOUND(clFinish)
#define clFlush TEXELDB_FOUND(clFlush)
#define clGetCommandQueueInfo TEXELDB_FOUND(clGetCommandQueueInfo)
#define clGetContextInfo TEXELDB_FOUND(clGetContextInfo)
#define clGetDeviceIDs TEXELDB_FOUND(clGetDeviceIDs)
#define clGetDeviceInfo TEXELDB_FOUND(clGetDeviceInfo)
#define clGetEventInfo TEXELDB_FOUND(clGetEventInfo)
#define clGetKernelArgInfo TEXELDB_FOUND(clGetKernelArgInfo)
#define clGetKernelInfo TEXELDB_FOUND(clGetKernelInfo)
#define clGetKernelWorkGroupInfo TEXELDB_FOUND(clGetKernelWorkGroupInfo)
#define clGetMemObjectInfo TEXELDB_FOUND(clGetMemObjectInfo)
#define clGetPlatformIDs TEXELDB_FOUND(clGetPlatformIDs)
#define clGetPlatformInfo TEXELDB_FOUND(clGetPlatformInfo)
#define clGetProgramBuildInfo TEXELDB_FOUND(clGetProgramBuildInfo)
#define clGetProgramInfo TEXELDB_FOUND(clGetProgramInfo)
#define clReleaseCommandQueue TEXELDB_FOUND(clReleaseCommandQueue)
#define clReleaseContext TEXELDB_FOUND(clReleaseContext)
#define clReleaseDevice TEXELDB_FOUND(clReleaseDevice)
#define clReleaseEvent TEXELDB_FOUND(clReleaseEvent)
#define clReleaseKernel TEXELDB_FOUND(clReleaseKernel)
#define clReleaseMemObject TEXELDB_FOUND(clReleaseMemObject)
#define clReleaseProgram TEXELDB_FOUND(clReleaseProgram)
#define clRetainCommandQueue TEXELDB_FOUND(clRetainCommandQueue)
#define clRetainContext TEXELDB_FOUND(clRetainContext)
#define clRetainDevice TEXELDB_FOUND(clRetainDevice)
#define clRetainEvent TEXELDB_FOUND(clRetainEvent)
#define clRetainKernel TEXELDB_FOUND(clRetainKernel)
#define clRetainMemObject TEXELDB_FOUND(clRetainMemObject)
#define clRetainProgram TEXELDB_FOUND(clRetainProgram)
#define clSetKernelArg TEXELDB_FOUND(clSetKernelArg)
#define clSetMemObjectDestructorCallback TEXELDB_FOUND(clSetMemObjectDestructorCallback)
#define clSetUserEventStatus TEXELDB_FOUND(clSetUserEventStatus)
#define clWaitForEvents TEXELDB_FOUND(clWaitForEvents)
// NOLINTEND(readability-identifier-naming)
