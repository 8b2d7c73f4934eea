#pragma once

#include "run/executor.hpp"

namespace texeldb::detail {

/// The device gave other answers than the host.
struct WrongAnswers : Error {
    explicit WrongAnswers(const std::string& first) : Error(ErrorKind::device, first) {}
};

/// The answers to some queries, a few of which miss, from the executor's device if it has one.
Result sample_answers(const Executor& executor, std::size_t table);

/// Throws `WrongAnswers` unless the device answers a sample as the host does. It spares tables like
/// those that this driver has passed before, under the same storage.
void vet(const Pack& pack, const DeviceTables& tables);

} // namespace texeldb::detail
