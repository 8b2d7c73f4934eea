#include "harness/host_race.hpp"

#include <cstring>

namespace texeldb::bench {

Record HostProblem::blank_record(const Setup& setup) const {
    Record record = setup.blank_record();
    record.variant = name;
    record.rows = table.rows();
    record.lookups = size();
    record.tolerance = reference.tolerance;
    return record;
}

void HostProblem::check_resident(const Database& database, const DeviceResult& result,
                                 Record& record) const {
    const Result answers = database.download(result);
    record.checksum = check({.count = answers.size(),
                             .parts = {{answers.columns[0].bytes().data(), reference.answer_bytes}},
                             .missing = answers.missing.bytes().data()},
                            reference);
    record.status = Status::checked;
    record.contender = "texeldb";
    record.storage = record.chosen_storage = to_string(database.storage());
}

HostArrays::HostArrays(const HostProblem& of, std::size_t answers, const Allocate& allocate)
    : problem(of), count(answers) {
    const auto take = [&](std::size_t bytes) {
        return std::span(memory_.emplace_back(allocate(bytes)).get(), bytes);
    };
    for (const Column& column : problem.queries) {
        const std::span<std::byte> copy = take(column.bytes().size());
        std::memcpy(copy.data(), column.bytes().data(), copy.size());
        queries.emplace_back(column.type(), copy.data(), column.size());
    }
    values = take(count * problem.reference.answer_bytes);
    missing = take(count);
    overwrite_answers();
}

void HostArrays::overwrite_answers() const {
    std::memset(values.data(), poison, values.size());
    std::memset(missing.data(), poison, missing.size());
}

std::uint64_t HostArrays::check_answers() const {
    return check({.count = count,
                  .parts = {{values.data(), problem.reference.answer_bytes}},
                  .missing = missing.data()},
                 problem.reference);
}

HostLookups::HostLookups(const Database& database, HostArrays arrays)
    : arrays_(std::move(arrays)), table_(database.table(arrays_.problem.table.name())),
      result_{.columns = {{arrays_.problem.asked().type(), arrays_.values.data(), arrays_.count}},
              .missing = {reinterpret_cast<std::uint8_t*>(arrays_.missing.data()), arrays_.count}},
      options_{.columns = {arrays_.problem.asked().name()}}, queries_(arrays_.queries) {}

std::uint64_t HostLookups::run() {
    if (next_ + arrays_.count > arrays_.problem.size()) {
        next_ = 0;
    }
    for (std::size_t i = 0; i < arrays_.queries.size(); ++i) {
        queries_.columns[i] = arrays_.queries[i].slice(next_, next_ + arrays_.count);
    }
    next_ += arrays_.count;
    table_.lookup_into(result_, queries_, options_);
    return arrays_.count;
}

std::uint64_t HostLookups::verify() {
    arrays_.overwrite_answers();
    next_ = 0;
    run();
    return arrays_.check_answers();
}

} // namespace texeldb::bench
