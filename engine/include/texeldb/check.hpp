#pragma once

#include <texeldb/database.hpp>

namespace texeldb {

struct CheckOptions {
    cl_command_queue queue = nullptr; ///< These two are as in `Options`.
    std::string device{};
    std::optional<Pack> pack{}; ///< Whose tables to check, instead of built-in ones of every kind.
};

struct TEXELDB_API CheckReport {
    enum class Outcome : std::uint8_t { right, wrong, failed, left_out };

    /// One kind of lookup, or one of the pack's tables, under one storage.
    struct Line {
        Storage storage = Storage::buffer;
        std::string subject{};
        Outcome outcome = Outcome::right;
        std::string detail{}; ///< The first wrong answer, the error, or why it was left out.
    };

    DeviceInfo device{};
    std::string choice{};      ///< Why it is that device.
    std::vector<Line> lines{}; ///< None on the host.

    /// Whether nothing was wrong, and nothing failed.
    [[nodiscard]] bool passed() const;
};

/// Runs lookups under each storage on this machine's device, and holds them to the host's answers.
TEXELDB_API CheckReport check(const CheckOptions& options = {});

/// A page that a customer can send back. Of a pack's data it has at most one value for each line.
TEXELDB_API std::string to_string(const CheckReport& report);

} // namespace texeldb
