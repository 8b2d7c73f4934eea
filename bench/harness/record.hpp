#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace texeldb::bench {

enum class Status : std::uint8_t { running, checked, skipped, failed };

/// One moment of a long run.
struct Sample {
    double seconds = 0; ///< Since the run began.
    double per_second = 0;
    double resident_bytes = 0;
};

/// One contender's result on one workload.
struct Record {
    std::string workload{};
    std::string contender{};
    std::string variant{};        ///< Which case, in a workload that has several.
    std::string storage{};        ///< As asked for, so perhaps "auto". Empty on the host.
    std::string chosen_storage{}; ///< As it ran.
    std::string tuning{};
    std::string image_format{};
    std::string layout{};
    std::string device{};
    std::string device_kind{};
    std::string driver{};

    double scale = 1;
    std::uint64_t rows = 0;
    std::uint64_t table_bytes = 0;
    std::uint64_t lookups = 0; ///< In one batch, or in the whole of a job.
    double tolerance = 0;      ///< The absolute error allowed; 0 asks for the same bits.

    std::vector<double> rates{}; ///< Lookups a second in each round, ascending once all are in.
    double seconds = 0;          ///< Of all the rounds together.
    std::optional<double> open_seconds{};
    std::optional<double> encoded_per_second{}; ///< Strings that the host turns into codes.
    std::map<std::string, double> figures{};    ///< What only this workload measures.
    std::vector<Sample> samples{};
    std::vector<std::string> warnings{}; ///< Targets that it missed.

    Status status = Status::running;
    std::uint64_t checksum = 0; ///< Of the answers.
    std::string reason{};       ///< Why it was skipped, or failed.

    void fail(std::string why) {
        status = Status::failed;
        reason = std::move(why);
    }
    /// The median.
    [[nodiscard]] double per_second() const {
        return rates.empty() ? 0 : (rates[(rates.size() - 1) / 2] + rates[rates.size() / 2]) / 2;
    }
    /// From the slowest round to the fastest, as a fraction of the median.
    [[nodiscard]] double spread() const {
        return rates.empty() ? 0 : (rates.back() - rates.front()) / per_second();
    }
};

/// All the results of one workload.
struct WorkloadResults {
    std::vector<Record> records{};
    std::vector<std::string> notes{};
    std::vector<std::string> lines{}; ///< A heading and rows, in place of the usual table.

    /// Something was measured, and nothing failed.
    [[nodiscard]] bool passed() const {
        return std::ranges::count(records, Status::checked, &Record::status) != 0 &&
               std::ranges::count(records, Status::failed, &Record::status) == 0;
    }
};

} // namespace texeldb::bench
