#pragma once

#include "faults/layer.hpp"

#include <mutex>
#include <optional>
#include <string_view>

namespace texeldb::test::layer {

/// All that the layer remembers. It never calls OpenCL, and any thread may use it.
class Ledger {
public:
    static Ledger& instance();

    void inject(const Fault& fault);
    std::string heal();
    /// Whether the fault strikes this call or command.
    bool strikes(Stage stage, std::string_view function);

    void wear(const Disguise& disguise);
    Disguise disguise();

    void add_reference(std::string_view kind, const void* object, std::ptrdiff_t change);
    std::map<std::string, std::ptrdiff_t> references();

    void mark_failed(const void* event);
    bool has_failed(const void* event);
    void mark_unflushed(const void* event, const void* queue);
    void flush(const void* queue);
    /// The event's queue, if that has not been flushed since; otherwise null.
    const void* unflushed_queue(const void* event);
    void add_stall();
    std::size_t take_stalls();
    void set_bytes(const void* buffer, std::size_t bytes);
    std::size_t bytes_in_use();

private:
    struct Object {
        std::ptrdiff_t references = 0;
        std::size_t bytes = 0;
        bool failed = false;
        const void* unflushed_queue = nullptr;
    };

    std::mutex mutex_;
    std::optional<Fault> fault_;
    std::string struck_;
    Disguise disguise_;
    std::size_t stalls_ = 0;
    std::map<std::pair<std::string_view, const void*>, Object> objects_;
};

} // namespace texeldb::test::layer
