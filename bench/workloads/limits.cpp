// What the device's memory allows: a kernel that makes a workload's traffic and does nothing else.

#include "kernels.hpp"
#include "workloads/workloads.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

namespace texeldb::bench {
namespace {

/// What one lookup asks of the memory.
struct Traffic {
    const char* name;
    double requests; ///< For cache lines of the table, at random.
    double bytes_in;
    double bytes_out; ///< An answer has a byte in the mask of misses.
    std::size_t table_bytes = full_table_bytes;
};

/// The parts, then the workloads. bench/README.md gives the reason for each count.
constexpr std::array traffics{
    Traffic{"first-level", 4, 0, 0, 16'000},
    Traffic{"second-level", 4, 0, 0},
    Traffic{"reads", 0, 16, 0},
    Traffic{"writes", 0, 0, 16},

    Traffic{"sampler", 1, 0, 0},
    Traffic{"gather", 1, 4, 17},
    Traffic{"bag", 1, 4, 17.0 / 64},
    Traffic{"key", 2, 8, 9},
    Traffic{"range", 1.1, 4, 5},
    Traffic{"range-skewed", 1.1, 4, 5},
    Traffic{"curve", 2.25, 4, 5},
    Traffic{"trilinear", 1.875, 12, 5},
    Traffic{"trilinear4", 3, 12, 17},
    Traffic{"star", 5, 20, 0},
};

/// The limit is the faster of the forms that give a work-item this many lookups.
constexpr std::array<std::size_t, 2> lookups_per_item{4, 16};

/// Of one lookup in that stream, with room for rounding.
std::size_t most_bytes(double Traffic::* stream) {
    return static_cast<std::size_t>(std::ranges::max(traffics, {}, stream).*stream) + 1;
}

/// A usual batch, if its streams fit the device, in whole work-items.
std::size_t lookups_for(const Setup& setup) {
    const DeviceInfo& device = setup.session.device();
    const std::uint64_t room = std::min(device.max_allocation_bytes, device.memory_bytes / 4);
    const std::size_t widest =
        std::max(most_bytes(&Traffic::bytes_in), most_bytes(&Traffic::bytes_out));
    const std::size_t lookups = std::min<std::size_t>(setup.queries(texel_bytes), room / widest);
    return lookups - lookups % lookups_per_item.back();
}

std::uint32_t rounded(double number) { return static_cast<std::uint32_t>(std::lround(number)); }

std::uint32_t total(const Array<std::uint32_t>& words, std::size_t texel) {
    return words[4 * texel] + words[4 * texel + 1] + words[4 * texel + 2] + words[4 * texel + 3];
}

Array<std::uint32_t> random_words(const Random& random, std::size_t bytes) {
    return generate(bytes / 4,
                    [&](std::size_t i) { return static_cast<std::uint32_t>(random.bits(i)); });
}

/// What all the bare kernels share.
struct Bench {
    explicit Bench(const Setup& setup)
        : session(setup.session), lookups(lookups_for(setup)),
          in(random_words(random_queries, lookups * most_bytes(&Traffic::bytes_in))),
          table(random_words(random_values,
                             setup.rows(full_table_bytes / texel_bytes) * texel_bytes)),
          resident_in(session.upload(in.bytes())), resident_table(session.upload(table.bytes())),
          out(session.allocate(lookups * most_bytes(&Traffic::bytes_out))),
          program(session.build(fmt::format(
              "#define PTX {:d}\n{}", session.device().platform == "NVIDIA CUDA", kernels::bare))) {
    }

    const Session& session;
    std::size_t lookups;
    Array<std::uint32_t> in;
    Array<std::uint32_t> table;
    Buffer resident_in;
    Buffer resident_table;
    Buffer out;
    cl::Program program;
};

class BareKernel final : public Contender {
public:
    BareKernel(const Bench& bench, const Traffic& traffic, std::size_t per_item, std::size_t rows)
        : bench_(bench), kernel_(bench.program, "bare"),
          items_(static_cast<std::uint32_t>(bench.lookups / per_item)),
          rows_(static_cast<std::uint32_t>(rows)),
          requests_(rounded(256 * traffic.requests * static_cast<double>(per_item))),
          texels_in_(rounded(traffic.bytes_in * static_cast<double>(per_item) / texel_bytes)),
          // Without a word to write, the compiler could drop the reads.
          words_out_(std::max(1U, rounded(traffic.bytes_out * static_cast<double>(per_item) / 4))) {
        kernel_.set(0, bench.out);
        kernel_.set(1, items_);
        kernel_.set(2, bench.resident_in);
        kernel_.set(3, bench.resident_table);
        unsigned index = 4;
        for (const auto count : {rows_, requests_, texels_in_, words_out_ / 4, words_out_ % 4}) {
            kernel_.set(index++, count);
        }
    }

    std::uint64_t run() override {
        const Session& session = bench_.session;
        session.launch(
            kernel_,
            std::bit_floor(std::min<std::size_t>(256, session.device().max_work_group_size)),
            items_);
        return bench_.lookups;
    }
    void wait() override { bench_.session.finish(); }

    std::uint64_t verify() override {
        bench_.session.fill(bench_.out, poison);
        run();
        const auto sums =
            generate(items_, [&](std::size_t i) { return sum_of(static_cast<std::uint32_t>(i)); });
        std::uint64_t checksum = 0;
        for (std::size_t word = 0; word < words_out_;) {
            const std::size_t width = words_out_ - word >= 4 ? 4 : 1;
            checksum += check_column(word * items_, width, sums);
            word += width;
        }
        return checksum;
    }

private:
    /// The kernel's arithmetic again.
    [[nodiscard]] std::uint32_t sum_of(std::uint32_t item) const {
        std::uint32_t sum = item * 0x9E3779B9;
        sum = (sum ^ sum >> 15) * 0x85EBCA6B;
        for (std::size_t k = 0; k < texels_in_; ++k) {
            sum += total(bench_.in, k * items_ + item);
        }
        std::uint32_t state = sum;
        for (std::uint32_t k = 0; k < (requests_ + (item / 32 * 157 & 255)) / 256; ++k) {
            state = state * 747796405 + 2891336453;
            sum += total(bench_.table, below(state, rows_));
        }
        return sum;
    }

    /// From `first_word` on, each work-item must have written its sum `width` times.
    [[nodiscard]] std::uint64_t check_column(std::size_t first_word, std::size_t width,
                                             const Array<std::uint32_t>& sums) const {
        const Reference reference{.answer_bytes = 4,
                                  .exact = [&](std::size_t word) { return &sums[word / width]; }};
        const std::size_t words = width * items_;
        std::uint64_t checksum = 0;
        for (std::size_t done = 0; done < words; done += Session::staging_bytes / 4) {
            const std::size_t count = std::min(Session::staging_bytes / 4, words - done);
            const std::span<std::byte> piece = bench_.session.staging().first(4 * count);
            bench_.session.read(bench_.out, 4 * (first_word + done), piece);
            checksum += check({.first_query = done, .count = count, .parts = {{piece.data(), 4}}},
                              reference);
        }
        return checksum;
    }

    const Bench& bench_;
    Kernel kernel_;
    std::uint32_t items_;
    std::uint32_t rows_;
    std::uint32_t requests_; ///< These three are for each work-item; requests in 256ths.
    std::uint32_t texels_in_;
    std::uint32_t words_out_;
};

/// The record of the fastest form, or of one that failed.
Record time_traffic(const Setup& setup, const Bench& bench, const Traffic& traffic) {
    Record common = setup.blank_record();
    common.variant = traffic.name;
    common.lookups = bench.lookups;
    common.rows = setup.rows(traffic.table_bytes / texel_bytes);
    common.table_bytes = common.rows * texel_bytes;
    common.figures = {{"requests", traffic.requests},
                      {"bytes_in", traffic.bytes_in},
                      {"bytes_out", traffic.bytes_out}};
    Race race(setup, common);
    for (const std::size_t per_item : lookups_per_item) {
        race.enter_yardstick("bare", [&](Record& record) {
            record.layout = fmt::format("{} lookups to a work-item", per_item);
            return std::make_unique<BareKernel>(bench, traffic, per_item, common.rows);
        });
    }
    return std::ranges::max(race.run().records, {}, [](const Record& record) {
        return std::pair(record.status == Status::failed, record.per_second());
    });
}

} // namespace

WorkloadResults limits(const Setup& setup) {
    const Bench bench(setup);
    WorkloadResults results{
        .lines = {"limits: bare kernels that only make a lookup's random requests and stream its "
                  "bytes, checked exactly",
                  fmt::format("{:<14}{:>9}{:>9}{:>10}{:>11}{:>8}{:>14}{:>15}", "traffic of",
                              "requests", "bytes in", "bytes out", "billion/s", "spread",
                              "G requests/s", "streamed GB/s")}};
    for (const Traffic& traffic : traffics) {
        const Record& record = results.records.emplace_back(time_traffic(setup, bench, traffic));
        if (record.status == Status::checked) {
            const double billions = record.per_second() / 1e9;
            results.lines.push_back(
                fmt::format("{:<14}{:>9.4g}{:>9g}{:>10.2g}{:>11.4g}{:>7.1f}%{:>14.4g}{:>15.4g}",
                            traffic.name, traffic.requests, traffic.bytes_in, traffic.bytes_out,
                            billions, 100 * record.spread(), billions * traffic.requests,
                            billions * (traffic.bytes_in + traffic.bytes_out)));
        }
    }
    return results;
}

} // namespace texeldb::bench
