#pragma once

#include <texeldb/export.hpp>

#include <memory>
#include <utility>

// The same declarations as in <CL/cl.h>, so that these headers neither need it nor care which
// OpenCL version the application targets.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
using cl_device_id = struct _cl_device_id*;
using cl_context = struct _cl_context*;
using cl_command_queue = struct _cl_command_queue*;
using cl_mem = struct _cl_mem*;
using cl_program = struct _cl_program*;
using cl_kernel = struct _cl_kernel*;
using cl_event = struct _cl_event*;
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace texeldb {

namespace detail {
class DeviceMemory;
class DeviceEvent;

/// Each takes over the caller's reference if it `adopts`, and otherwise takes one of its own.
TEXELDB_API std::shared_ptr<const DeviceMemory> hold(cl_mem raw, bool adopts);
TEXELDB_API std::shared_ptr<const DeviceEvent> hold(cl_event raw, bool adopts);
TEXELDB_API std::shared_ptr<const void> hold(cl_context raw, bool adopts);
TEXELDB_API std::shared_ptr<const void> hold(cl_command_queue raw, bool adopts);
TEXELDB_API std::shared_ptr<const void> hold(cl_program raw, bool adopts);
TEXELDB_API std::shared_ptr<const void> hold(cl_kernel raw, bool adopts);
/// Takes a reference for `adopt` to give back. The handle may be null.
TEXELDB_API void retain(cl_mem raw);
} // namespace detail

/// Keeps a driver's object alive, or holds nothing. Copies share it. Only OpenCL's have a `get()`.
template <class Raw>
class Handle {
public:
    /// What the engine sees of the object, whichever back end made it.
    using Object = decltype(detail::hold(Raw{}, false));

    Handle() = default;
    /// Takes a reference of its own; the caller keeps theirs.
    Handle(Raw raw) : Handle(raw != nullptr ? detail::hold(raw, false) : nullptr, raw) {}
    Handle(Object object, Raw raw) : object_(std::move(object)), raw_(raw) {}

    /// Takes over the caller's reference, such as the one that a `clCreate…` call returns.
    static Handle adopt(Raw raw) {
        return {raw != nullptr ? detail::hold(raw, true) : nullptr, raw};
    }

    [[nodiscard]] Raw get() const { return object_ ? raw_ : nullptr; }
    explicit operator bool() const { return object_ != nullptr; }
    [[nodiscard]] const Object& object() const { return object_; }
    auto* operator->() const { return object_.get(); }

    friend bool operator==(const Handle& a, const Handle& b) {
        return a.object_ == b.object_ || (a.get() != nullptr && a.get() == b.get());
    }

private:
    Object object_;
    Raw raw_ = nullptr;
};

using Buffer = Handle<cl_mem>;
using Event = Handle<cl_event>;

} // namespace texeldb
