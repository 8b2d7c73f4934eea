#pragma once

#include "c/handles.hpp"

namespace texeldb::detail::c {

/// A caller's `texeldb_call_options`, checked against the kind of call.
class Call {
public:
    enum class Kind : std::uint8_t { lookup, bags, statement };
    Call(const texeldb_call_options* options, Kind kind, bool resident);

    [[nodiscard]] LookupOptions lookup_options() const;
    [[nodiscard]] BagOptions bag_options(texeldb_reduction reduction) const;
    [[nodiscard]] RunOptions run_options() const;

    /// The buffers that a resident call starts from: recycled ones, and the caller's own.
    [[nodiscard]] DeviceResult buffers() const;
    /// The engine replaces a buffer that will not do, which a caller would not notice.
    void check_buffers_were_used(const std::vector<DeviceColumn>& columns) const;

private:
    [[nodiscard]] bool has(std::uint32_t flag) const { return (given_.flags & flag) != 0; }
    [[nodiscard]] std::vector<std::string> columns() const;
    [[nodiscard]] std::vector<cl_event> waits() const;
    [[nodiscard]] Progress progress() const;

    texeldb_call_options given_;
};

} // namespace texeldb::detail::c
