#pragma once

#include "harness/check.hpp"
#include "harness/race.hpp"

#include <texeldb/accessors.hpp>

namespace texeldb::bench {

/// The work of an application's kernel, in which each work-item writes one answer.
struct Job {
    static constexpr std::size_t group = 256;

    std::string macro; ///< What picks its kernel out of job.cl, job.cu and job.comp.
    Pack pack;
    std::size_t items; ///< Whole groups.
    std::size_t lookups_per_item;
    std::vector<std::byte> input;
    Reference reference;

    [[nodiscard]] std::size_t output_bytes() const { return items * reference.answer_bytes; }
    /// What goes between the header and the kernels.
    [[nodiscard]] std::string macros() const;
};

/// The job of `sampler`, `key` or `trilinear`.
Job make_job(const Setup& setup);

/// A job in one language. The job must outlive it.
class JobRunner : public Contender {
public:
    explicit JobRunner(const Job& job) : job_(job) {}

    std::uint64_t run() final {
        launch();
        return job_.items * job_.lookups_per_item;
    }
    std::uint64_t verify() final;

protected:
    [[nodiscard]] const Job& job() const { return job_; }

private:
    virtual void launch() = 0;
    /// What the launches wrote over `poison`.
    [[nodiscard]] virtual std::vector<std::byte> output() = 0;

    const Job& job_;
};

std::unique_ptr<Contender> opencl_job(const Job& job, const Session& session, const Database& db);
std::unique_ptr<Contender> opencl_job(const Job& job, const Session& session, bool portable);
/// These two run a compiler from `PATH`: nvcc, or glslangValidator.
std::unique_ptr<Contender> cuda_job(const Job& job, bool portable, bool texture);
std::unique_ptr<Contender> vulkan_job(const Job& job, bool portable, Record& record);

/// What a compiler makes of a source, in a folder that goes with this.
class Compiled {
public:
    /// The command is followed by the source's path, `-o` and the output's.
    Compiled(std::vector<std::string> command, const std::string& name, const std::string& source);
    ~Compiled();
    Compiled(const Compiled&) = delete;
    Compiled& operator=(const Compiled&) = delete;

    [[nodiscard]] std::filesystem::path path() const { return folder_ / "output"; }

private:
    std::filesystem::path folder_;
};

} // namespace texeldb::bench
