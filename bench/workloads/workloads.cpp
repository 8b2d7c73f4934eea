#include "workloads/workloads.hpp"

namespace texeldb::bench {
namespace {

auto with_bytes(WorkloadResults (*workload)(const Setup&, std::uint32_t),
                std::uint32_t value_bytes) {
    return [=](const Setup& setup) { return workload(setup, value_bytes); };
}

} // namespace

const std::vector<Workload>& all_workloads() {
    static const std::vector<Workload> all{
        {"sampler", "an application's kernel: 7,600 launches of 512x200 items, 64 rows each",
         sampler, 4.0 / 7600},
        {"gather", "int32 row numbers to 16-byte rows, 1.25M of them", gather},
        {"bag", "sums of 64 such rows, counted per row read", bag},
        {"key", "sparse int64 keys to int64 values, 1.25M rows", key},
        {"range", "position among 5M sorted floats", range},
        {"range-skewed", "the same, heavy-tailed and clustered", range_skewed},
        {"curve", "linear interpolation, 2.5M uneven breakpoints", curve},
        {"trilinear", "a grid of 171x171x171 floats", trilinear},
        {"trilinear4", "a grid of 108x108x108 nodes with four channels", trilinear4},
        {"star", "one SQL statement: joins by key, as-of and range, a filter, a grouped sum", star,
         1.0 / 512},
        {"trilinear-own", "trilinear, in an application's kernel", trilinear_own},
        {"trilinear-f16", "trilinear, with its values kept as halves", trilinear_f16},
        {"ipv6", "IPv6 addresses among 1M networks of both versions, none within another", ipv6},
        {"ipv6-nested", "the same, with nine longer prefixes in each IPv6 allocation", ipv6_nested},
        {"key-absent", "key, with half the queries absent", key_absent},
        {"key-string", "key, with strings encoded once", key_string},
        {"key-16", "key, with 16 bytes of values", with_bytes(key_wide, 16)},
        {"key-64", "key, with 64 bytes of values", with_bytes(key_wide, 64)},
        {"key-256", "key, with 256 bytes of values", with_bytes(key_wide, 256)},
        {"range-absent", "closed integer ranges, with half the queries in gaps", range_absent},
        {"range-16", "range, giving 16 bytes of values", with_bytes(range_wide, 16)},
        {"range-64", "range, giving 64 bytes of values", with_bytes(range_wide, 64)},
        {"range-256", "range, giving 256 bytes of values", with_bytes(range_wide, 256)},
        {"limits", "bare kernels that only make each workload's requests and stream its bytes",
         limits, 1.0 / 64, true},
        {"sweep", "gather from 16 kB to 800 MB, in four patterns, under each storage", sweep,
         1.0 / 64, true, true},
        {"stream", "gather from host arrays to host arrays, beside the link's own rate", stream,
         1.0 / 64, true},
        {"latency", "host batches of 1 to 1M, on the device and on the host", latency, 1.0 / 64,
         true},
        {"update", "new values for a 33x33x33 colour table, and then a lookup in it", update, 1,
         true},
        {"budget", "the longest launch of a resident batch, under four launch budgets", budget,
         1.0 / 64, true},
        {"sustain", "sampler again and again, alone and under load: rate and memory over time",
         sustain, 4.0 / 7600, true},
        {"startup", "from opening a 20 MB pack to its first answer, in a new process", startup, 1,
         true},
    };
    return all;
}

} // namespace texeldb::bench
