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

    /// The buffers that a resident call starts from: recycled ones, and the caller's own. Only for
    /// those does it ask how many columns the result will have.
    [[nodiscard]] DeviceResult buffers(const std::function<std::size_t()>& count_columns) const;

private:
    [[nodiscard]] bool has(std::uint32_t flag) const { return (given_.flags & flag) != 0; }
    [[nodiscard]] std::vector<std::string> columns() const;
    [[nodiscard]] std::vector<cl_event> waits() const;
    [[nodiscard]] Progress progress() const;

    texeldb_call_options given_;
};

} // namespace texeldb::detail::c
