#pragma once

#include "harness/check.hpp"
#include "harness/data.hpp"
#include "harness/race.hpp"

#include <variant>

namespace texeldb::bench {

struct Batch {
    Pack pack; ///< With one table.
    std::size_t answers = 0;
    std::size_t lookups_per_answer = 1;
    Reference reference{};
};

/// A kernel whose parameters are the answers, how many there are, and then `arguments`.
struct Handwritten {
    /// Bytes are uploaded, and count as the contender's table.
    using Argument = std::variant<Buffer, std::span<const std::byte>, std::uint32_t, float>;

    std::string source{};
    const char* kernel = nullptr;
    std::vector<Argument> arguments{};
    std::string layout{};
    std::size_t items_per_answer = 1;
};

/// A race over one batch of resident queries, whose answers stay on the device.
/// What its contenders refer to must last until `run` returns.
class BatchRace {
public:
    BatchRace(const Setup& setup, Batch batch);

    /// An array of queries on the device, for all contenders to share.
    template <class T>
    [[nodiscard]] DeviceColumn upload(const Array<T>& values, Type type = type_of<T>()) const {
        return {type, values.size(), setup_.session.upload(values.bytes())};
    }

    /// Sums bags instead, if an answer takes several lookups.
    void texeldb(const DeviceQueries& queries, const LookupOptions& options = {});
    /// Instead, an application's kernel, whose last parameter is the database.
    void own_kernel(const Handwritten& kernel);
    void handwritten(const Handwritten& kernel);

    /// `answer(query, out)` writes the answer, as one `T` or as several.
    template <class T, class Answer>
    void openmp(const Answer& answer) {
        const std::size_t stride = batch_.reference.answer_bytes / sizeof(T);
        enter_loop([answer, stride](std::size_t count, std::byte* bytes) {
            T* out = reinterpret_cast<T*>(bytes);
            parallel_for(count, [&](std::size_t query) { answer(query, out + query * stride); });
        });
    }

    WorkloadResults run() { return race_.run(); }

private:
    void enter_loop(const std::function<void(std::size_t count, std::byte* out)>& loop);

    Setup setup_;
    Batch batch_;
    DeviceResult result_; ///< Shared by the TexelDB contenders, to spare the device's memory.
    Race race_;
};

} // namespace texeldb::bench
