#pragma once

#include "c/handles.hpp"

namespace texeldb::detail::c {

/// A caller's `texeldb_call_options`, checked against the kind of call.
class Call {
public:
    enum class Kind : std::uint8_t { lookup, bags, statement };
    Call(const texeldb_call_options* options, Kind kind);

    [[nodiscard]] LookupOptions lookup_options() const;
    [[nodiscard]] BagOptions bag_options(texeldb_reduction reduction) const;
    [[nodiscard]] RunOptions run_options(const Pack& pack) const;

    /// The buffers for a resident result, if any are given: recycled ones, and the caller's own.
    [[nodiscard]] std::optional<DeviceResult> buffers() const;
    /// Refuses those buffers.
    [[nodiscard]] const Call& onto_host() const;

private:
    [[nodiscard]] bool has(std::uint32_t flag) const { return (given_.flags & flag) != 0; }
    [[nodiscard]] std::vector<std::string> columns() const;
    [[nodiscard]] std::vector<Buffer> own_buffers() const;
    [[nodiscard]] std::vector<cl_event> waits() const;
    [[nodiscard]] Progress progress() const;

    texeldb_call_options given_;
};

} // namespace texeldb::detail::c
