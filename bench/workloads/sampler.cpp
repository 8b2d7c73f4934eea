// An application's own kernel, reading random rows. Each contender runs the whole job once, a part
// in each round of the race, and the sums that those timed launches leave are what is checked.

#include "base/fail.hpp"
#include "base/text.hpp"
#include "kernels.hpp"
#include "workloads/sampler_job.hpp"
#include "workloads/sampler_table.hpp"
#include "workloads/workloads.hpp"

#include <bit>

namespace texeldb::bench {
namespace {

using Sums = Array<std::uint32_t>;

/// Beside a card, the host does only the start of the job.
constexpr std::size_t most_host_launches = 2 * Race::rounds;

class Sampler : public Contender {
public:
    Sampler(const SamplerJob& job, Sums expected) : job_(job), expected_(std::move(expected)) {}

    std::uint64_t run() final {
        for (std::size_t k = 0; k < job_.launches / Race::rounds; ++k) {
            launch(job_.first_walk(launched_++));
        }
        return job_.lookups() / Race::rounds;
    }

    std::size_t warm_up() final {
        reset_sums();
        // A sixtieth of the job is enough for a card to raise its clock.
        for (std::size_t k = 0; k <= job_.launches / 60; ++k) {
            launch(job_.first_walk(k));
        }
        wait();
        reset_sums();
        return 1;
    }

    std::uint64_t verify() final {
        const Sums found = sums();
        reset_sums();
        launched_ = 0;
        return check({.count = found.size(), .parts = {{found.bytes().data(), 4}}},
                     {.answer_bytes = 4, .exact = [&](std::size_t i) { return &expected_[i]; }});
    }

protected:
    [[nodiscard]] const SamplerJob& job() const { return job_; }

private:
    virtual void launch(std::uint32_t first_walk) = 0;
    virtual void reset_sums() = 0;
    [[nodiscard]] virtual Sums sums() const = 0;

    SamplerJob job_;
    Sums expected_;
    std::size_t launched_ = 0;
};

/// A kernel with its table bound, and whatever must stay alive for that.
struct BoundKernel {
    Kernel kernel;
    std::optional<Database> database{};
    Buffer buffer{};
    Buffer image{};
};

class DeviceSampler final : public Sampler {
public:
    DeviceSampler(const SamplerJob& job, Sums expected, const Session& session, BoundKernel bound)
        : Sampler(job, std::move(expected)), session_(session), bound_(std::move(bound)),
          sums_(session.allocate(4 * job.items())),
          group_(std::bit_floor(std::min<std::size_t>(64, session.device().max_work_group_size))) {
        bound_.kernel.set(1, sums_);
    }

    void wait() override { session_.finish(); }

private:
    void launch(std::uint32_t first_walk) override {
        bound_.kernel.set(2, first_walk);
        session_.launch(bound_.kernel, group_, SamplerJob::width, job().height);
    }
    void reset_sums() override { session_.fill(sums_, poison); }
    [[nodiscard]] Sums sums() const override {
        Sums found(job().items());
        session_.read(sums_, 0, std::as_writable_bytes(std::span<std::uint32_t>(found)));
        return found;
    }

    const Session& session_;
    BoundKernel bound_;
    Buffer sums_;
    std::size_t group_;
};

class HostSampler final : public Sampler {
public:
    HostSampler(const SamplerJob& job, Sums expected, const PlainRows& plain)
        : Sampler(job, std::move(expected)), plain_(plain), sums_(job.items()) {}

    void wait() override {}

private:
    void launch(std::uint32_t first_walk) override {
        const std::size_t rows = plain_.rows();
        parallel_for(sums_.size(), [&](std::size_t item) {
            sums_[item] += SamplerJob::follow(first_walk + item, rows,
                                              [&](std::size_t row) { return plain_.digest(row); });
        });
    }
    void reset_sums() override { std::ranges::fill(sums_, SamplerJob::initial_sum); }
    [[nodiscard]] Sums sums() const override {
        return generate(sums_.size(), [&](std::size_t item) { return sums_[item]; });
    }

    const PlainRows& plain_;
    Sums sums_;
};

BoundKernel application_kernel(const Database& database, const Table& table) {
    const std::vector<TablePlacement> all = database.placements();
    const TablePlacement& placement = *std::ranges::find(all, table.name(), &TablePlacement::table);
    const std::string source =
        sampler_macros(table, placement) + kernels::sampler_walk + kernels::sampler;
    Kernel kernel(cl::Program(database.build(source, {.name = "sampler.cl"})), "sample");
    database.bind(kernel.get(), 0);
    return {.kernel = std::move(kernel), .database = database};
}

BoundKernel handwritten_kernel(const Session& session, const PlainRows& plain, Storage storage,
                               Record& record) {
    const std::size_t width =
        std::bit_floor(std::min<std::size_t>(8192, session.device().max_image_width));
    const std::span<const std::byte> bytes = plain.bytes();
    record.table_bytes = bytes.size();
    record.layout = "an array of rows";
    if (!fits(session.device(), storage, bytes.size(), width)) {
        throw DoesNotFit("the table is beyond the device's limits for this storage");
    }

    const bool floats = plain.survives_float_image();
    const cl_channel_type channel = floats ? CL_FLOAT : CL_UNSIGNED_INT32;
    std::string source = fmt::format(
        "#define ROWS {}\n#define TEXELS_PER_ROW {}u\n#define WIDTH {}u\n{}", plain.rows(),
        plain.texels_per_row(), width, floats ? "#define FLOAT_TEXELS\n" : "");
    const Buffer buffer = storage == Storage::image ? Buffer() : session.upload(bytes);
    Buffer image;
    if (storage == Storage::image) {
        source += "#define IMAGE\n";
        image = session.upload_image(bytes, channel, width);
    } else if (storage == Storage::image_buffer) {
        source += "#define IMAGE_BUFFER\n";
        image = session.image_over(buffer, bytes.size() / texel_bytes, channel);
    }
    if (image) {
        record.image_format = floats ? "RGBA float" : "RGBA uint32";
    }
    Kernel kernel(session.build(source + kernels::sampler_walk + kernels::sampler_plain), "sample");
    kernel.set(0, image ? image : buffer);
    return {.kernel = std::move(kernel), .buffer = buffer, .image = image};
}

const Table& table_to_sample(const Pack& pack, const std::string& name) {
    const auto can_sample = [](const Table& table) {
        return table.kind() != TableKind::grid && table.rows() != 0;
    };
    const auto first = std::ranges::find_if(pack.tables(), can_sample);
    if (name.empty() ? first == pack.tables().end() : !can_sample(pack.table(name))) {
        detail::fail(ErrorKind::data,
                     "sampler reads rows by number, and {} a grid or empty; give it a table of "
                     "kind rows, key, range or as-of",
                     name.empty() ? "every table of the pack is" : "table '" + name + "' is");
    }
    return name.empty() ? *first : pack.table(name);
}

bool is_contested(const Settings& settings, Storage storage) {
    return std::ranges::any_of(settings.configurations, [&](const Configuration& configuration) {
        return configuration.storage == storage || configuration.storage == Storage::automatic;
    });
}

std::string describe_job(const SamplerJob& job, const WorkloadResults& results) {
    std::vector<std::string> times;
    for (const Record& record : results.records) {
        if (record.contender == "texeldb" && record.status == Status::checked) {
            times.push_back(fmt::format("{:.3f} s ({})", record.seconds, record.storage));
        }
    }
    return fmt::format("{} launches of {}x{} work-items{}{}.", job.launches, SamplerJob::width,
                       job.height, times.empty() ? "" : " took ", detail::join(times));
}

} // namespace

std::unique_ptr<Contender> texeldb_sampler(const Setup& setup, const Database& database) {
    const Table& table = database.pack().tables().front();
    const SamplerJob job = SamplerJob::at_scale(setup.scale);
    return std::make_unique<DeviceSampler>(job, job.expected_sums(field_digests(table)),
                                           setup.session, application_kernel(database, table));
}

WorkloadResults sampler(const Setup& setup) {
    const Settings& settings = setup.settings;
    const Session& session = setup.session;
    const bool generated = settings.pack.empty();
    const Pack pack = generated ? Pack({generated_table(setup)}) : Pack::open(settings.pack);
    const Table& table = table_to_sample(pack, settings.table);
    const SamplerJob job = SamplerJob::at_scale(setup.scale);

    const PlainRows plain(table);
    const Sums digests = field_digests(table);
    const Sums plain_digests =
        generate(table.rows(), [&](std::size_t row) { return plain.digest(row); });
    const Sums expected = job.expected_sums(digests);
    const Sums plain_expected =
        std::ranges::equal(digests, plain_digests) ? expected : job.expected_sums(plain_digests);

    Record common = setup.blank_record();
    common.rows = table.rows();
    common.lookups = job.lookups();
    Race race(setup, common);
    race.enter_texeldb(pack, table.name(), [&](const Database& database, Record&) {
        return std::make_unique<DeviceSampler>(job, expected, session,
                                               application_kernel(database, table));
    });
    for (const Storage storage : {Storage::image, Storage::image_buffer, Storage::buffer}) {
        if (is_contested(settings, storage)) {
            race.enter_handwritten(storage, [&](Record& record) {
                return std::make_unique<DeviceSampler>(
                    job, plain_expected, session,
                    handwritten_kernel(session, plain, storage, record));
            });
        }
    }
    race.enter_openmp([&](Record& record) {
        const bool whole = setup.on_cpu() || job.launches <= most_host_launches;
        const SamplerJob part = whole ? job : SamplerJob{most_host_launches, job.height};
        record.lookups = part.lookups();
        return std::make_unique<HostSampler>(
            part, whole ? plain_expected : part.expected_sums(plain_digests), plain);
    });

    WorkloadResults results = race.run();
    results.notes.push_back(describe_job(job, results));
    if (!generated) {
        results.notes.push_back(fmt::format(
            "Every column of table '{}' is read. The baselines hold the same values, without "
            "nulls, in rows of {} bytes.",
            table.name(), plain.texels_per_row() * texel_bytes));
    }
    return results;
}

} // namespace texeldb::bench
