#pragma once

#include "engine/samples.hpp"
#include "faults/layer.hpp"

#include <functional>

/// What the tests of failing and feeble devices share.
namespace texeldb::test {

using Answers = std::vector<Strings>;

/// One way to use a database, from the first call to the last byte of its answers.
struct Use {
    std::string name;
    std::function<Answers(const Database&)> run;
};

inline void PrintTo(const Use& use, std::ostream* out) { *out << use.name; }

/// The tables "items", by key, and "map", a float32 grid.
const Pack& shop();
/// Every kind of call, on `shop()`.
const std::vector<Use>& uses();
const Use& use_named(std::string_view name);

Answers answers_of(const Result& result);
/// For the device that `TEXELDB_DEVICE` names, with batches cut small so that they have a middle.
Options quiet_options(Storage storage = Storage::buffer);

/// Leaves the device as it found it, and fails a test that leaks a handle or would hang on Mesa.
class Layered : public testing::Test {
protected:
    void TearDown() override;
};

} // namespace texeldb::test
