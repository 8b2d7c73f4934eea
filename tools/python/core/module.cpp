#include "core.hpp"

#include <texeldb/threads.hpp>

#include <future>
#include <system_error>
#include <thread>

namespace texeldb::python {
namespace {

using namespace std::chrono_literals;

std::atomic<int> calls_running = 0;
std::atomic<bool> exiting = false;

struct RunningCall {
    RunningCall() { ++calls_running; }
    ~RunningCall() { --calls_running; }
};

/// Daemon threads outlive the interpreter, but must leave the engine before its libraries unload.
void stop_calls() {
    exiting = true;
    const auto deadline = std::chrono::steady_clock::now() + 5s;
    while (calls_running > 0 && std::chrono::steady_clock::now() < deadline) {
        std::this_thread::sleep_for(1ms);
    }
}

const char* exception_name(ErrorKind kind) {
    switch (kind) {
    case ErrorKind::usage:
        return "UsageError";
    case ErrorKind::data:
        return "DataError";
    case ErrorKind::file:
        return "FileError";
    case ErrorKind::device:
        return "DeviceError";
    case ErrorKind::build:
        return "BuildError";
    default:
        return "Error";
    }
}

void translate(const std::exception_ptr& thrown, void*) {
    try {
        std::rethrow_exception(thrown);
    } catch (const Error& error) {
        const nb::object type =
            nb::module_::import_("texeldb._errors").attr(exception_name(error.kind()));
        nb::object message = lenient_text(error.what());
        if (error.kind() != ErrorKind::build) { // That holds the user's source and options.
            message = nb::module_::import_("texeldb._wording").attr("reworded")(message);
        }
        PyErr_SetObject(type.ptr(), message.ptr());
    }
}

/// Not valid if the system has no thread to spare.
std::future<void> start(const std::function<void()>& work) {
    try {
        return std::async(std::launch::async, [&work] {
            const RunningCall call;
            work();
        });
    } catch (const std::system_error&) {
        return {};
    }
}

bool finishes_within(const std::future<void>& work, std::chrono::milliseconds time) {
    const Released released;
    return work.wait_for(time) == std::future_status::ready;
}

} // namespace

Released::Released() {
    ++calls_running;
    state_ = PyEval_SaveThread();
}

Released::~Released() {
    --calls_running;
    try {
        PyEval_RestoreThread(state_);
    } catch (...) {
        // An interpreter that is ending unwinds the thread, which through a destructor would abort.
        for (;;) {
            std::this_thread::sleep_for(1h);
        }
    }
}

Progress Watch::progress() {
    return [this](std::size_t done, std::size_t total) {
        total_ = total;
        done_ = done;
        return !stopped_ && !exiting;
    };
}

void Watch::throw_if_stopped() const {
    if (stopped_ || exiting) {
        throw Error(ErrorKind::cancelled, "cancelled");
    }
}

void Watch::supervise(const std::function<void()>& work, std::size_t size, nb::handle observer) {
    constexpr std::size_t brief = 1 << 16;
    std::future<void> running =
        size <= brief && observer.is_none() ? std::future<void>() : start(work);
    if (!running.valid()) {
        {
            const Released released;
            work();
        }
        return tell(observer);
    }
    try {
        while (!finishes_within(running, 50ms)) {
            if (PyErr_CheckSignals() != 0) {
                throw nb::python_error();
            }
            tell(observer);
        }
    } catch (const std::exception&) {
        stopped_ = true;
        const Released released;
        running.wait();
        throw;
    }
    running.get();
    tell(observer);
}

void Watch::tell(nb::handle observer) const {
    if (!observer.is_none() && total_ != 0) {
        observer(done_.load(), total_.load());
    }
}

nb::str lenient_text(std::string_view text) {
    PyObject* decoded =
        PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace");
    if (decoded == nullptr) {
        throw nb::python_error();
    }
    return nb::steal<nb::str>(decoded);
}

nb::list lenient_texts(const std::vector<std::string>& texts) {
    nb::list list;
    for (const std::string& text : texts) {
        list.append(lenient_text(text));
    }
    return list;
}

std::vector<cl_event> events_at(const std::vector<std::uintptr_t>& addresses) {
    std::vector<cl_event> events(addresses.size());
    std::ranges::transform(addresses, events.begin(), handle_at<cl_event>);
    return events;
}

} // namespace texeldb::python

NB_MODULE(_core, module) {
    using namespace texeldb::python;
    // Objects that a program still holds when it ends are not leaks.
    nb::set_leak_warnings(false);
    Py_AtExit(stop_calls);
    nb::register_exception_translator(translate);
    module.attr("version") = lenient_text(texeldb::version());
    module.def("set_thread_limit", texeldb::set_thread_limit);
    module.def("thread_limit", texeldb::thread_limit);
    bind_arrays(module);
    bind_packs(module);
    bind_showing(module);
    bind_cuda(module);
    bind_passes(module);
    bind_calls(module);
    bind_database(module);
    bind_statements(module);
}
