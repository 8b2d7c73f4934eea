#pragma once

#include "base/stopwatch.hpp"
#include "harness/opencl.hpp"
#include "harness/record.hpp"
#include "harness/settings.hpp"

#include <chrono>
#include <functional>
#include <stdexcept>

namespace texeldb::bench {

using detail::Stopwatch;

/// Beside a card, a loop over a whole batch would take most of the benchmark's time.
inline constexpr std::size_t most_host_lookups = std::size_t{1} << 22;

using OpenDatabases = std::map<const Configuration*, Database>;

/// What a workload is given.
struct Setup {
    const Session& session;
    const Settings& settings;
    std::string_view workload;
    double scale;
    OpenDatabases* kept = nullptr; ///< Lets races over one pack open each database only once.

    /// The rows for a table that has `full` of them at any scale worth measuring.
    [[nodiscard]] std::size_t rows(std::size_t full) const;
    /// The queries in a batch, fewer where their answers would take too much memory.
    [[nodiscard]] std::size_t queries(std::size_t answer_bytes) const;
    [[nodiscard]] bool on_cpu() const { return session.device().kind == DeviceKind::cpu; }
    [[nodiscard]] Record blank_record() const;
    [[nodiscard]] Options options(const Configuration& configuration) const;
    /// Throws `DoesNotFit` where that is why it cannot.
    [[nodiscard]] Database open(const Pack& pack, const Configuration& configuration) const;
    /// The session's arrays, or copies of them for a database on a device of its own.
    [[nodiscard]] DeviceQueries brought_to(const Database& database, DeviceQueries queries) const;
    /// Copies of the session's arrays in host memory.
    [[nodiscard]] std::vector<Column> fetched(const DeviceQueries& queries) const;
};

/// One way of doing a workload.
class Contender {
public:
    Contender() = default;
    Contender(const Contender&) = delete;
    Contender& operator=(const Contender&) = delete;
    virtual ~Contender() = default;

    /// Starts one pass, and returns how many lookups that is.
    virtual std::uint64_t run() = 0;
    /// Blocks until every pass is done.
    virtual void wait() = 0;
    /// Gets ready to be timed, and returns how many passes to run back to back in each round.
    virtual std::size_t warm_up();
    /// After the last round: throws if an answer is wrong, or else returns their checksum.
    virtual std::uint64_t verify() = 0;
};

/// Thrown by a contender that the device has no room for.
class DoesNotFit : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Whether the device's limits allow that storage. A `width` of 0 is the widest.
bool fits(const DeviceInfo& device, Storage storage, std::uint64_t bytes, std::size_t width = 0);

/// Times contenders in turn and checks them. One that throws drops out, and the others go on.
class Race {
public:
    static constexpr std::size_t rounds = 8;

    /// Each makes a contender, and fills in what it knows of the record.
    using Maker = std::function<std::unique_ptr<Contender>(Record&)>;
    using DatabaseMaker = std::function<std::unique_ptr<Contender>(const Database&, Record&)>;

    /// Every record starts as a copy of `common`.
    Race(const Setup& setup, Record common) : setup_(setup), common_(std::move(common)) {}

    /// One contender for each configuration in the settings. No `table` means all of them.
    void enter_texeldb(const Pack& pack, const std::string& table, const DatabaseMaker& make);
    void enter_handwritten(Storage storage, const Maker& make);
    void enter_openmp(const Maker& make);
    /// What a workload is judged against, and so cannot be left out.
    void enter_yardstick(const char* name, const Maker& make);

    WorkloadResults run();

private:
    struct Entry {
        Record record;
        std::unique_ptr<Contender> contender{};
        std::size_t passes = 1;

        void attempt(const std::function<void()>& step);
        void time_one_round();
    };

    void enter(const char* contender, Record record, const Maker& make);
    void add_entry(const char* contender, Record record, const Maker& make);
    void compare_texeldb_bits();

    Setup setup_;
    Record common_;
    std::vector<Entry> entries_;
};

} // namespace texeldb::bench
