#include "job_sources.hpp"
#include "languages/job.hpp"
#include "vulkan_compute.hpp"

#include <fstream>

namespace texeldb::bench {
namespace {

std::vector<std::uint32_t> spirv_of(const std::string& source) {
    const Compiled shader({"glslangValidator", "-V", "--quiet"}, "job.comp", source);
    std::vector<std::uint32_t> words(std::filesystem::file_size(shader.path()) / 4);
    std::ifstream(shader.path(), std::ios::binary)
        .read(reinterpret_cast<char*>(words.data()), std::streamsize(4 * words.size()));
    return words;
}

class VulkanJob final : public JobRunner {
public:
    VulkanJob(const Job& work, const std::vector<std::uint32_t>& spirv,
              const std::vector<std::byte>& texels)
        : JobRunner(work), texels_(gpu_.upload(texels)), input_(gpu_.upload(work.input)),
          output_(gpu_.upload(std::vector(work.output_bytes(), poison))),
          kernel_(gpu_, spirv, {&texels_, &input_, &output_}) {}

    [[nodiscard]] std::string device_name() const { return gpu_.name(); }

    /// The launches so far go to the device together, in one command buffer.
    void wait() override {
        kernel_.run(static_cast<std::uint32_t>(job().items / Job::group),
                    std::exchange(launches_, 0));
    }

private:
    void launch() override { ++launches_; }
    std::vector<std::byte> output() override { return gpu_.download<std::byte>(output_); }

    VulkanDevice gpu_;
    VulkanBuffer texels_;
    VulkanBuffer input_;
    VulkanBuffer output_;
    VulkanKernel kernel_;
    std::size_t launches_ = 0;
};

} // namespace

std::unique_ptr<Contender> vulkan_job(const Job& job, bool portable, Record& record) {
    const std::string source =
        "#version 450\n" + header_of(job.pack, {.language = Language::glsl, .portable = portable}) +
        job.macros() + job_sources::comp;
    auto runner = std::make_unique<VulkanJob>(job, spirv_of(source),
                                              texels_of(job.pack, {.portable = portable}));
    record.device = runner->device_name();
    return runner;
}

} // namespace texeldb::bench
