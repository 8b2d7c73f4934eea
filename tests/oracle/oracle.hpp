#pragma once

#include <texeldb/texeldb.hpp>

namespace texeldb::detail {
class Executor;
}

namespace texeldb::test {

/// The right answers, slowly. It is given the same plans as the engine, but shares no index, layout
/// or interpolation with the host engine or the kernels.
class Oracle {
public:
    explicit Oracle(const Pack& pack);

    /// These two ask the pack's first table.
    [[nodiscard]] Result lookup(const Queries& queries, const LookupOptions& options = {}) const;
    [[nodiscard]] Result reduce(const Bags& bags, const BagOptions& options = {}) const;
    [[nodiscard]] QueryResult query(std::string_view sql, const std::vector<Column>& input = {},
                                    const RunOptions& options = {}) const;

private:
    std::shared_ptr<const detail::Executor> executor_;
};

} // namespace texeldb::test
