#include "job_sources.hpp"
#include "languages/job.hpp"

#include <variant>

namespace texeldb::bench {
namespace {

class OpenclJob final : public JobRunner {
public:
    /// `table` keeps alive what the kernel's first argument refers to.
    OpenclJob(const Job& work, const Session& session, Kernel kernel,
              std::variant<Database, Buffer> table)
        : JobRunner(work), session_(session), kernel_(std::move(kernel)), table_(std::move(table)),
          input_(session.upload(work.input)), output_(session.allocate(work.output_bytes())) {
        session.fill(output_, poison);
        kernel_.set(1, input_);
        kernel_.set(2, output_);
    }

    void wait() override { session_.finish(); }

private:
    void launch() override { session_.launch(kernel_, Job::group, job().items); }
    std::vector<std::byte> output() override {
        std::vector<std::byte> answers(job().output_bytes());
        session_.read(output_, 0, answers);
        return answers;
    }

    const Session& session_;
    Kernel kernel_;
    std::variant<Database, Buffer> table_;
    Buffer input_;
    Buffer output_;
};

} // namespace

std::unique_ptr<Contender> opencl_job(const Job& job, const Session& session, const Database& db) {
    const std::string source = "#include \"texeldb.cl\"" + job.macros() + job_sources::cl;
    Kernel kernel(cl::Program(db.build(source, {.name = "job.cl"})), "job");
    db.bind(kernel.get(), 0);
    return std::make_unique<OpenclJob>(job, session, std::move(kernel), db);
}

std::unique_ptr<Contender> opencl_job(const Job& job, const Session& session, bool portable) {
    const std::string header = header_of(job.pack, {.portable = portable});
    Kernel kernel(session.build(header + job.macros() + job_sources::cl), "job");
    const Buffer texels = session.upload(texels_of(job.pack, {.portable = portable}));
    kernel.set(0, texels);
    return std::make_unique<OpenclJob>(job, session, std::move(kernel), texels);
}

} // namespace texeldb::bench
