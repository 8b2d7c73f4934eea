// Gather from host arrays to host arrays. Its yardsticks move the very same bytes and run no
// kernel.

#include "harness/process.hpp"
#include "workloads/workloads.hpp"

#include <fmt/core.h>

#include <cmath>
#include <ctime>

namespace texeldb::bench {
namespace {

/// Copies the queries to the device, and answers that are already there to the host: each array
/// whole, in one call, with the two directions on queues of their own.
class PlainCopy final : public Contender {
public:
    /// The arrays hold the right answers.
    PlainCopy(const Session& session, HostArrays arrays)
        : session_(session), arrays_(std::move(arrays)), inward_(session.another_queue()),
          queries_(session.allocate(query_bytes())), values_(session.upload(arrays_.values)),
          missing_(session.upload(arrays_.missing)) {}

    std::uint64_t run() override {
        require(clEnqueueWriteBuffer(inward_.get(), queries_.get(), CL_FALSE, 0, query_bytes(),
                                     arrays_.queries[0].data(), 0, nullptr, nullptr),
                "clEnqueueWriteBuffer");
        require(clFlush(inward_.get()), "clFlush");
        session_.read(values_, 0, arrays_.values);
        session_.read(missing_, 0, arrays_.missing);
        require(clFinish(inward_.get()), "clFinish");
        return arrays_.count;
    }
    void wait() override {}
    std::uint64_t verify() override {
        arrays_.overwrite_answers();
        run();
        return arrays_.check_answers();
    }

private:
    [[nodiscard]] std::size_t query_bytes() const {
        return arrays_.problem.queries[0].bytes().size();
    }

    const Session& session_;
    HostArrays arrays_;
    cl::CommandQueue inward_;
    Buffer queries_;
    Buffer values_;
    Buffer missing_;
};

/// One kind of host memory, and what TexelDB must reach with it on a discrete card.
struct Memory {
    const char* name;
    bool pinned;
    const char* yardstick;
    double target;

    [[nodiscard]] HostArrays arrays(const HostProblem& problem, const Database& database) const {
        return {problem, problem.size(), [&](std::size_t bytes) {
                    return pinned ? database.allocate_pinned(bytes) : detail::os::allocate(bytes);
                }};
    }
};

constexpr std::array memories{Memory{"pinned", true, "link", 0.8},
                              Memory{"ordinary", false, "driver-copy", 2}};

/// The yardstick's record comes first.
std::vector<Record> race_in(const Memory& memory, const Setup& setup, const HostProblem& problem,
                            const Database& database) {
    Record common = problem.blank_record(setup);
    common.variant = memory.name;
    Race race(setup, common);
    race.enter_yardstick(memory.yardstick, [&](Record&) {
        const HostArrays arrays = memory.arrays(problem, database);
        HostLookups(database, arrays).run();
        return std::make_unique<PlainCopy>(setup.session, arrays);
    });
    race.enter_texeldb(database.pack(), problem.table.name(), [&](const Database& own, Record&) {
        return std::make_unique<HostLookups>(own, memory.arrays(problem, own));
    });
    return race.run().records;
}

void judge(Record& record, const Record& yardstick, const Memory& memory, const Setup& setup) {
    const double ratio = record.per_second() / yardstick.per_second();
    record.figures["to_yardstick"] = ratio;
    if (record.contender == "texeldb" && ratio < memory.target &&
        setup.session.device().kind == DeviceKind::discrete_gpu) {
        record.warnings.push_back(
            fmt::format("{:.2f}x {}, below {}x", ratio, memory.yardstick, memory.target));
    }
}

/// Queues half a second of resident calls, and sees what waiting for the last costs the host:
/// directly, or in a background call that is to follow it.
Record time_waiting(const Setup& setup, const HostProblem& problem, const Database& database,
                    bool in_background) {
    constexpr double most_calls = 400; // With more, a driver's queue fills, and blocks the calls.
    const OpenTable table = database.table(problem.table.name());
    const DeviceColumn queries = database.upload(problem.queries[0]);
    const ColumnView one_query(problem.queries[0].type(), problem.queries[0].bytes().data(), 1);
    DeviceResult result = table.lookup(queries);
    result.wait();
    const Stopwatch one_call;
    table.lookup_into(result, queries);
    result.wait();
    const double calls = std::min(std::ceil(0.5 / one_call.seconds()), most_calls);

    Record record = problem.blank_record(setup);
    double waited = 0;
    double thread = 0;
    double process = 0;
    for (std::size_t round = 0; round < Race::rounds; ++round) {
        const Stopwatch whole;
        for (int call = 0; call < calls; ++call) {
            table.lookup_into(result, queries);
        }
        const Stopwatch waiting;
        const double thread_before = thread_cpu_seconds();
        const std::clock_t process_before = std::clock();
        if (in_background) {
            table.lookup_async(one_query, {.wait_for = {result.done.get()}}).wait();
        }
        result.wait();
        process += static_cast<double>(std::clock() - process_before) / CLOCKS_PER_SEC;
        thread += thread_cpu_seconds() - thread_before;
        waited += waiting.seconds();
        record.seconds += whole.seconds();
        record.rates.push_back(calls * static_cast<double>(problem.size()) / whole.seconds());
    }
    std::ranges::sort(record.rates);

    problem.check_resident(database, result, record);
    record.variant = in_background ? "background" : "resident";
    record.figures = {
        {"wait_seconds", waited}, {"thread_cpu_seconds", thread}, {"process_cpu_seconds", process}};
    // A CPU device's own work is part of the process.
    if ((setup.session.device().kind < DeviceKind::cpu ? process : thread) > waited / 2) {
        record.warnings.emplace_back("waiting keeps a core busy");
    }
    return record;
}

} // namespace

WorkloadResults stream(const Setup& setup) {
    // A quarter of the usual batch, since the host holds it several times over.
    const HostProblem problem = gather_problem(setup, setup.queries(texel_bytes) / 4);
    const Database database = setup.open(Pack({problem.table}), setup.settings.configurations[0]);
    const std::size_t bytes_in = problem.queries[0].type().bytes();
    const std::size_t bytes_out = problem.reference.answer_bytes + 1;

    WorkloadResults results{
        .lines = {fmt::format("stream: {} lookups, each {} bytes in and {} out, checked exactly",
                              problem.size(), bytes_in, bytes_out),
                  fmt::format("{:<10}{:<13}{:>10}{:>8}{:>8}{:>8}", "arrays", "contender",
                              "billion/s", "GB/s", "spread", "ratio")}};
    for (const Memory& memory : memories) {
        std::vector<Record> records = race_in(memory, setup, problem, database);
        for (Record& record : records) {
            if (record.status == Status::checked && records[0].status == Status::checked) {
                judge(record, records[0], memory, setup);
                const double rate = record.per_second() * static_cast<double>(bytes_in + bytes_out);
                record.figures["bytes_per_second"] = rate;
                results.lines.push_back(
                    fmt::format("{:<10}{:<13}{:>10.3f}{:>8.1f}{:>7.1f}%{:>7.2f}x{}{}", memory.name,
                                record.contender, record.per_second() / 1e9, rate / 1e9,
                                100 * record.spread(), record.figures["to_yardstick"],
                                record.tuning.empty() ? "" : "  ", record.tuning));
            }
            results.records.push_back(record);
        }
    }
    for (const bool in_background : {false, true}) {
        const Record& record =
            results.records.emplace_back(time_waiting(setup, problem, database, in_background));
        results.notes.push_back(fmt::format(
            "Waiting {:.2f} s for {} calls took {:.3f} s of the thread's CPU time, and {:.3f} s "
            "of the whole process's.",
            record.figures.at("wait_seconds"), record.variant,
            record.figures.at("thread_cpu_seconds"), record.figures.at("process_cpu_seconds")));
    }
    return results;
}

} // namespace texeldb::bench
