#include "base/text.hpp"
#include "device/stream.hpp"

#include <texeldb/statement.hpp>

#include <algorithm>

namespace texeldb {
namespace {

/// The first of a result's columns with that name; otherwise an error that lists them.
template <class AnyColumn>
const AnyColumn& column_named(const std::vector<AnyColumn>& columns, std::string_view name) {
    std::vector<std::string> names(columns.size());
    std::ranges::transform(columns, names.begin(), &AnyColumn::name);
    return columns[detail::index_of_name(name, names, "result column")];
}

void wait_unless_empty(const Event& done) {
    if (done) {
        done->wait();
    }
}

} // namespace

std::size_t Result::miss_count() const {
    return size() - static_cast<std::size_t>(std::ranges::count(missing.bytes(), std::byte{0}));
}

const Column& Result::operator[](std::string_view name) const {
    return column_named(columns, name);
}
const Column& QueryResult::operator[](std::string_view name) const {
    return column_named(columns, name);
}
const DeviceColumn& DeviceResult::operator[](std::string_view name) const {
    return column_named(columns, name);
}
const DeviceColumn& DeviceQueryResult::operator[](std::string_view name) const {
    return column_named(columns, name);
}

void DeviceResult::wait() const { wait_unless_empty(done); }
void DeviceQueryResult::wait() const { wait_unless_empty(done); }

} // namespace texeldb
