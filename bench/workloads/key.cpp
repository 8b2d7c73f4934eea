// Workloads on key tables. A query is made from the row that it must find, so that the reference
// needs no search.

#include "base/fail.hpp"
#include "harness/batch.hpp"
#include "kernels.hpp"
#include "workloads/perfect_hash.hpp"
#include "workloads/workloads.hpp"

#include <cstring>

namespace texeldb::bench {
namespace {

constexpr std::size_t full_keys = full_table_bytes / 16;
constexpr std::size_t string_bytes = 16;
constexpr std::size_t most_encoded_strings = std::size_t{1} << 22;

Array<std::uint64_t> distinct_bits(const Random& random, std::size_t count) {
    return generate(count, [&](std::size_t i) { return random.bits(i); });
}

/// Queries are drawn from the first `candidates` keys, of which the table holds `rows`.
Array<std::uint64_t> draw_keys(std::size_t count, std::size_t candidates) {
    return generate(count, [&](std::size_t i) {
        return random_keys.bits(random_queries.index(i, candidates));
    });
}

Batch batch_of(const Column& keys, const Column& values, std::size_t count,
               std::size_t candidates) {
    const auto answer = [bytes = values.bytes().data(), width = values.type().bytes(),
                         rows = values.size(), candidates](std::size_t i) {
        const std::size_t row = random_queries.index(i, candidates);
        return row < rows ? bytes + row * width : nullptr;
    };
    return {.pack = Pack({TableBuilder("keyed").add(keys).add(values).key({keys.name()}).build()}),
            .answers = count,
            .reference = {.answer_bytes = values.type().bytes(), .exact = answer}};
}

WorkloadResults integer_keys(const Setup& setup, std::size_t candidates_per_row) {
    const std::size_t rows = setup.rows(full_keys);
    const std::size_t candidates = rows * candidates_per_row;
    const auto keys = distinct_bits(random_keys, rows);
    const auto values = distinct_bits(random_values, rows);
    const auto queries = draw_keys(setup.queries(8), candidates);
    const PerfectHash index(keys, values);

    BatchRace race(setup,
                   batch_of(keys.column("key", Type::int64), values.column("value", Type::int64),
                            queries.size(), candidates));
    const DeviceColumn resident = race.upload(queries, Type::int64);
    race.texeldb(resident);
    race.handwritten({.source = kernels::key,
                      .kernel = "find_key",
                      .arguments = {resident.values, std::as_bytes(index.pilots()),
                                    static_cast<std::uint32_t>(index.pilots().size()),
                                    std::as_bytes(index.slots()),
                                    static_cast<std::uint32_t>(index.slots().size())},
                      .layout = "a perfect hash, each key beside its value"});
    race.openmp<std::uint64_t>(
        [&](std::size_t i, std::uint64_t* out) { *out = index.find(queries[i]); });
    return race.run();
}

/// The string keys of the rows `row_of(0)`, `row_of(1)` and so on, back to back in memory.
class Strings {
public:
    template <class RowOf>
    Strings(std::size_t count, const RowOf& row_of) : text_(count * string_bytes), views_(count) {
        parallel_for(count, [&](std::size_t i) {
            char* text = &text_[i * string_bytes];
            const std::uint64_t bits = random_keys.bits(row_of(i));
            for (std::size_t digit = 0; digit < string_bytes; ++digit) {
                text[digit] = "0123456789abcdef"[(bits >> (4 * digit)) & 15];
            }
            views_[i] = {text, string_bytes};
        });
    }

    [[nodiscard]] const std::vector<std::string_view>& views() const { return views_; }

private:
    Array<char> text_;
    std::vector<std::string_view> views_;
};

/// How many strings a second the host encodes: the median of three checked runs.
double encoding_rate(const Pack& pack, const Strings& strings,
                     std::span<const std::uint32_t> expected) {
    std::array<double, 3> seconds{};
    for (double& time : seconds) {
        const Stopwatch stopwatch;
        const Column codes = pack.encode(strings.views());
        time = stopwatch.seconds();
        if (!std::ranges::equal(codes.values<std::uint32_t>(), expected)) {
            detail::fail(ErrorKind::data, "wrong answer: a string was given two different codes");
        }
    }
    std::ranges::sort(seconds);
    return static_cast<double>(expected.size()) / seconds[1];
}

} // namespace

HostProblem key_problem(const Setup& setup, std::size_t count) {
    const std::size_t rows = setup.rows(full_keys);
    const Batch batch =
        batch_of(distinct_bits(random_keys, rows).column("key", Type::int64),
                 distinct_bits(random_values, rows).column("value", Type::int64), count, rows);
    return {"key",
            batch.pack.tables().front(),
            {draw_keys(count, rows).column("key", Type::int64)},
            batch.reference};
}

/// Series of a thousand rows. Row r is at a time in the first half of period r, and is asked for
/// in the second half.
HostProblem asof_problem(const Setup& setup, std::size_t count) {
    constexpr std::size_t series_length = 1000;
    constexpr std::size_t half_period = 500;
    const std::size_t rows = setup.rows(full_keys);
    const auto columns = [](std::size_t size, std::size_t half, const auto& row_of) {
        const auto series = generate(size, [&](std::size_t i) {
            return static_cast<std::uint32_t>(random_keys.bits(row_of(i) / series_length));
        });
        const auto times = generate(size, [&](std::size_t i) -> std::uint64_t {
            return (2 * row_of(i) + half) * half_period + random_keys.index(i, half_period);
        });
        return std::vector{series.column("series", Type::uint32),
                           times.column("time", Type::int64)};
    };
    const auto asked_row = [rows](std::size_t i) -> std::size_t {
        return random_queries.index(i, rows);
    };
    const std::vector<Column> stored = columns(rows, 0, std::identity{});
    const auto values = random_values.floats(rows);
    TableBuilder builder("history");
    builder.add(stored[0]).add(stored[1]).add(values.column("value", Type::float32));
    return {"as-of",
            builder.key({"series"}).asof("time").build(),
            columns(count, 1, asked_row),
            {.answer_bytes = 4, .exact = [=](std::size_t i) { return &values[asked_row(i)]; }}};
}

WorkloadResults key(const Setup& setup) { return integer_keys(setup, 1); }

WorkloadResults key_absent(const Setup& setup) { return integer_keys(setup, 2); }

WorkloadResults key_string(const Setup& setup) {
    const std::size_t rows = setup.rows(full_keys);
    const auto row_of_query = [rows](std::size_t i) { return random_queries.index(i, rows); };
    const Strings keys(rows, [](std::size_t row) { return row; });
    const auto values = distinct_bits(random_values, rows);
    const Batch batch = batch_of(Column("key", ColumnView(keys.views())),
                                 values.column("value", Type::int64), setup.queries(8), rows);

    const Column encoded = batch.pack.encode(keys.views());
    const auto codes = encoded.values<std::uint32_t>();
    const auto queries =
        generate(batch.answers, [&](std::size_t i) { return codes[row_of_query(i)]; });
    const std::size_t sample = std::min(queries.size(), most_encoded_strings);
    const double rate =
        encoding_rate(batch.pack, Strings(sample, row_of_query), queries.first(sample));
    std::vector<std::uint64_t> value_of_code(batch.pack.dictionary().size());
    for (std::size_t row = 0; row < rows; ++row) {
        value_of_code.at(codes[row]) = values[row];
    }

    BatchRace race(setup, batch);
    race.texeldb(race.upload(queries, Type::string));
    race.openmp<std::uint64_t>(
        [&](std::size_t i, std::uint64_t* out) { *out = value_of_code[queries[i]]; });
    WorkloadResults results = race.run();
    for (Record& record : results.records) {
        if (record.contender == "texeldb") {
            record.encoded_per_second = rate;
        }
    }
    results.notes.push_back(
        fmt::format("Not counted above: the host encodes {:.1f} million {}-byte strings a second.",
                    rate / 1e6, string_bytes));
    return results;
}

WorkloadResults key_wide(const Setup& setup, std::uint32_t value_bytes) {
    const std::size_t rows = setup.rows(full_table_bytes / (8 + value_bytes));
    const std::uint32_t length = value_bytes / 4;
    const auto keys = distinct_bits(random_keys, rows);
    const auto values = random_values.floats(rows * length);
    const auto queries = draw_keys(setup.queries(value_bytes), rows);
    const PerfectHash index(keys, generate(rows, [](std::uint64_t row) { return row; }));

    BatchRace race(setup,
                   batch_of(keys.column("key", Type::int64),
                            values.column("value", {Type::float32, length}), queries.size(), rows));
    race.texeldb(race.upload(queries, Type::int64));
    race.openmp<float>([&](std::size_t i, float* out) {
        std::memcpy(out, &values[index.find(queries[i]) * length], value_bytes);
    });
    return race.run();
}

} // namespace texeldb::bench
