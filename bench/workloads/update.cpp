// A colour table under a slider: each pass gives it new values, and waits for a lookup of them.

#include "workloads/workloads.hpp"

#include <fmt/core.h>

namespace texeldb::bench {
namespace {

constexpr std::size_t look_side = 33;
constexpr std::size_t look_nodes = look_side * look_side * look_side;
constexpr std::size_t look_pixels = 4096;

enum class LookSource : std::uint8_t { table, host, device };

/// Each channel is its own coordinate times the gain, which any method reproduces.
struct Look {
    explicit Look(float its_gain) : gain(its_gain) {
        TableBuilder builder("look");
        for (const std::size_t stride : {look_side * look_side, look_side, std::size_t{1}}) {
            std::vector<double> nodes(look_side);
            std::vector<float> values(look_nodes);
            for (std::size_t node = 0; node < look_nodes; ++node) {
                const std::size_t place = node / stride % look_side;
                nodes[place] = static_cast<double>(place) / (look_side - 1);
                values[node] = gain * static_cast<float>(nodes[place]);
            }
            builder.axis({.name = fmt::format("in{}", stride), .nodes = nodes});
            builder.add({fmt::format("out{}", stride), values});
        }
        table = builder.method(Method::tetrahedral).build();
    }

    float gain;
    Table table{nullptr};
    std::vector<DeviceColumn> resident;
};

class Slider final : public Contender {
public:
    Slider(Database database, LookSource source)
        : database_(std::move(database)), source_(source), greys_(Random(5).floats(look_pixels)),
          grey_(database_.upload(greys_.column("grey", Type::float32))) {
        for (Look& look : looks_) {
            for (const Column& channel : look.table.columns()) {
                look.resident.push_back(database_.upload(channel));
            }
        }
    }

    std::uint64_t run() override {
        const Look& look = looks_.at(++passes_ % 2);
        const bool keeps_kernels = source_ == LookSource::table ? database_.update(look.table)
                                   : source_ == LookSource::host
                                       ? database_.update("look", Queries(look.table.columns()))
                                       : database_.update("look", DeviceQueries(look.resident));
        if (!keeps_kernels) {
            throw std::runtime_error("the update changed the accessors");
        }
        database_.table("look").lookup_into(result_, DeviceQueries{grey_, grey_, grey_});
        result_.wait();
        return 1;
    }
    void wait() override {}

    std::uint64_t verify() override {
        for (std::size_t turn = 0; turn < looks_.size(); ++turn) {
            run();
            for (const Column& channel : database_.download(result_).columns) {
                check_channel(channel, looks_.at(passes_ % 2).gain);
            }
        }
        return 0;
    }

private:
    void check_channel(const Column& channel, float gain) const {
        for (std::size_t pixel = 0; pixel < look_pixels; ++pixel) {
            if (!(std::abs(channel.number(pixel) - gain * greys_[pixel]) < 1e-6)) {
                throw std::runtime_error(fmt::format("wrong answer for pixel {}", pixel));
            }
        }
    }

    Database database_;
    LookSource source_;
    std::array<Look, 2> looks_{Look(0.5F), Look(0.75F)};
    Array<float> greys_;
    DeviceColumn grey_;
    DeviceResult result_;
    std::size_t passes_ = 0;
};

} // namespace

WorkloadResults update(const Setup& setup) {
    WorkloadResults results{
        .lines = {"update: microseconds to replace a colour table and look up 4,096 pixels",
                  fmt::format("{:<16}{:<14}{:>8}{:>8}", "from", "storage", "time", "spread")}};
    for (const auto& [source, name] :
         {std::pair{LookSource::table, "a table"}, std::pair{LookSource::host, "host arrays"},
          std::pair{LookSource::device, "device arrays"}}) {
        Record common = setup.blank_record();
        common.variant = name;
        common.rows = look_nodes;
        common.lookups = 1;
        Race race(setup, common);
        race.enter_texeldb(Pack({Look(1).table}), "look",
                           [from = source](const Database& database, Record&) {
                               return std::make_unique<Slider>(database, from);
                           });
        for (Record& record : race.run().records) {
            if (record.status == Status::checked) {
                record.figures["call_seconds"] = 1 / record.per_second();
                results.lines.push_back(
                    fmt::format("{:<16}{:<14}{:>8.0f}{:>7.0f}%", name, record.chosen_storage,
                                1e6 / record.per_second(), 100 * record.spread()));
            }
            results.records.push_back(record);
        }
    }
    return results;
}

} // namespace texeldb::bench
