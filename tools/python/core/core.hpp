#pragma once

#include <texeldb/texeldb.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <atomic>

/// The private module `texeldb._core`, which `texeldb/_core.pyi` describes. It moves bytes and
/// handles, and leaves every convenience to the Python around it.
namespace texeldb::python {

namespace nb = nanobind;

/// Lets go of the GIL while it lives. Unlike nanobind's guard, it lets a program end while a daemon
/// thread is in the engine.
class Released {
public:
    Released();
    ~Released();
    Released(const Released&) = delete;
    Released& operator=(const Released&) = delete;

private:
    PyThreadState* state_;
};

using WithoutGil = nb::call_guard<Released>;

/// Python's memory as the engine reads it. It can be used without the GIL, but not copied.
struct Array {
    ColumnView view;
    nb::object owners;
    std::shared_ptr<const std::vector<std::string_view>> strings{};
};

using Arrays = std::vector<const Array*>;
/// The arrays of one call, on the host or on the device.
using CallArrays = std::variant<Arrays, std::vector<DeviceColumn>>;

std::vector<ColumnView> views_of(const Arrays& arrays);
/// Those of the longest.
std::size_t rows_of(const Arrays& arrays);

/// Runs work without the GIL, and stops it at its next report if a signal handler raises.
class Watch {
public:
    /// For the engine to call, on any thread, while the watch lives.
    [[nodiscard]] Progress progress();
    /// The same, for work that is told to stop by an exception.
    void throw_if_stopped() const;

    /// Python handles signals on its main thread alone, so the work gets a thread of its own,
    /// unless its `size` in rows makes it too brief to be worth one. `observer` is None, or is told
    /// the latest report now and then, on this thread.
    template <class Work>
    auto run(const Work& work, std::size_t size = unknown, nb::handle observer = nb::none()) {
        std::optional<decltype(work())> result;
        supervise([&] { result.emplace(work()); }, size, observer);
        return std::move(*result);
    }

    static constexpr std::size_t unknown = SIZE_MAX;

private:
    void supervise(const std::function<void()>& work, std::size_t size, nb::handle observer);
    void tell(nb::handle observer) const;

    std::atomic<std::size_t> done_ = 0;
    std::atomic<std::size_t> total_ = 0;
    std::atomic<bool> stopped_ = false;
};

/// Calls `action(queries, options)` under a watch. A call on resident arrays is not watched unless
/// it has an observer, since one that reports progress cannot return at once.
template <class CallOptions, class Action>
auto watched(const CallArrays& arrays, CallOptions options, nb::handle observer,
             const Action& action) {
    Watch watch;
    const auto* const host = std::get_if<Arrays>(&arrays);
    if (host != nullptr || !observer.is_none()) {
        options.progress = watch.progress();
    }
    if (host == nullptr) {
        return watch.run([&] { return action(DeviceQueries(std::get<1>(arrays)), options); }, 0,
                         observer);
    }
    return watch.run([&] { return action(Queries(views_of(*host)), options); },
                     host->empty() ? Watch::unknown : rows_of(*host), observer);
}

/// Text that may not be UTF-8, such as a message that quotes a file.
nb::str lenient_text(std::string_view text);
nb::list lenient_texts(const std::vector<std::string>& texts);

/// Handles and addresses cross as integers, as in PyOpenCL.
template <class Raw>
Raw handle_at(std::uintptr_t address) {
    return reinterpret_cast<Raw>(address); // NOLINT(performance-no-int-to-ptr)
}

inline std::uintptr_t address_of(const void* handle) {
    return reinterpret_cast<std::uintptr_t>(handle);
}

std::vector<cl_event> events_at(const std::vector<std::uintptr_t>& addresses);

void bind_arrays(nb::module_& module);
void bind_packs(nb::module_& module);
void bind_showing(nb::module_& module);
void bind_cuda(nb::module_& module);
void bind_passes(nb::module_& module);
void bind_calls(nb::module_& module);
void bind_database(nb::module_& module);
void bind_statements(nb::module_& module);

} // namespace texeldb::python
