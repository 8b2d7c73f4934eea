#pragma once

#include "api/engine.hpp"
#include "base/os.hpp"

namespace texeldb::detail {

/// New memory for an output or a mask, which is added to a batch's list of those.
template <class Pointer>
SharedBytes allocate_listed(std::size_t bytes, std::vector<Pointer>& list) {
    const std::shared_ptr<std::byte> memory = os::allocate(bytes);
    list.push_back(reinterpret_cast<Pointer>(memory.get()));
    return {memory, bytes};
}

Subject subject_of(const Engine& engine, std::size_t table);

/// The number of bags, once their ids, length and offsets are known to go together.
std::size_t count_bags(std::size_t ids, std::size_t length, std::optional<std::size_t> offsets);

/// One call on host arrays, planned and ready to run.
class HostCall {
public:
    HostCall(const Engine& engine, std::size_t table, const Queries& queries,
             const LookupOptions& options);
    HostCall(const Engine& engine, std::size_t table, const Bags& bags, const BagOptions& options);

    /// Each of these runs it.
    Result to_result();
    std::string into(const ResultView& result);
    std::string into(std::vector<std::byte*> outputs, std::vector<std::uint8_t*> masks);

private:
    void refuse_first_miss() const;

    const Engine& engine_;
    Subject subject_;
    HostBatch batch_;
    Request request_;
    bool last_is_rows_ = false;
    std::vector<Parameter> strict_parameters_; ///< Empty unless a miss is an error.
};

/// Throws the error that names the first of a bag's ids to have no row, if there is one.
void require_rows(const Engine& engine, std::size_t table, const Queries& ids, bool by_row);

} // namespace texeldb::detail
