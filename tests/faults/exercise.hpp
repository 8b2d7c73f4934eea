#pragma once

#include <texeldb/texeldb.hpp>

namespace texeldb::test {

/// Uses a pack of unknown content in every way: lays it out, writes its header, and asks each table
/// for its own rows. Throws `std::logic_error` if any of that fails, if an answer is wrong, or if
/// `device` is given and disagrees with the host.
void exercise(const Pack& pack, const std::string& device = {});

} // namespace texeldb::test
