// nvcc makes a library of job.cu when the benchmark runs, so building the benchmark needs no CUDA.

#include "base/fail.hpp"
#include "job_sources.hpp"
#include "languages/job.hpp"

#include <dlfcn.h>

namespace texeldb::bench {
namespace {

class CudaJob final : public JobRunner {
public:
    /// The library stays loaded, and its arrays allocated, since CUDA's runtime is part of it.
    CudaJob(const Job& work, const std::filesystem::path& library,
            const std::vector<std::byte>& texels)
        : JobRunner(work), library_(::dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL)) {
        if (library_ == nullptr) {
            detail::fail(ErrorKind::file, "{}", ::dlerror());
        }
        if (const char* const error = function<>("find_card")()) {
            throw DoesNotFit(fmt::format("it compiles, but {}", error));
        }
        call("upload", texels.data(), texels.size(), work.input.data(), work.input.size());
    }

    void wait() override { call("finish"); }

private:
    template <class... Arguments>
    auto function(const char* name) const -> const char* (*)(Arguments...) {
        return reinterpret_cast<const char* (*)(Arguments...)>(::dlsym(library_, name));
    }

    template <class... Arguments>
    void call(const char* name, Arguments... arguments) const {
        if (const char* const error = function<Arguments...>(name)(arguments...)) {
            detail::fail(ErrorKind::device, "CUDA could not {}: {}", name, error);
        }
    }

    void launch() override { call("launch"); }
    std::vector<std::byte> output() override {
        std::vector<std::byte> answers(job().output_bytes());
        call("download", answers.data());
        return answers;
    }

    void* library_;
};

} // namespace

std::unique_ptr<Contender> cuda_job(const Job& job, bool portable, bool texture) {
    const std::string source =
        (texture ? "#define TEXELDB_TEXTURE\n" : "") +
        header_of(job.pack, {.language = Language::cuda, .portable = portable}) + job.macros() +
        job_sources::cu;
    const Compiled library(
        {"nvcc", "-std=c++17", "-arch=native", "-w", "--shared", "--compiler-options", "-fPIC"},
        "job.cu", source);
    return std::make_unique<CudaJob>(job, library.path(),
                                     texels_of(job.pack, {.portable = portable}));
}

} // namespace texeldb::bench
