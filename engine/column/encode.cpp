#include "column/encode.hpp"

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "column/values.hpp"

namespace texeldb::detail {
namespace {

template <class CodeOf>
std::vector<std::uint32_t> codes_by(std::size_t count, const CodeOf& code_of) {
    std::vector<std::uint32_t> codes(count);
    parallel_blocks(count, 1 << 14, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            codes[i] = code_of(i);
        }
    });
    return codes;
}

std::vector<std::uint32_t> codes_of(const ColumnView& strings, const Dictionary& dictionary) {
    const auto old_code = [&](std::size_t row) { return load<std::uint32_t>(strings.data(), row); };
    if (strings.holds_text()) {
        return codes_by(strings.size(),
                        [&](std::size_t row) { return dictionary.find(strings.text(row)); });
    }
    if (!needs_encoding(strings, dictionary)) {
        return codes_by(strings.size(), old_code);
    }
    const Dictionary& old = *strings.dictionary();
    const auto translate = [&](std::size_t code) {
        return code < old.size() ? dictionary.find(old[static_cast<std::uint32_t>(code)])
                                 : Dictionary::absent;
    };
    // Each distinct string is looked up once, unless there are more of those than rows.
    const auto known = codes_by(old.size() <= strings.size() ? old.size() : 0, translate);
    return codes_by(strings.size(), [&](std::size_t row) {
        return old_code(row) < known.size() ? known[old_code(row)] : translate(old_code(row));
    });
}

} // namespace

Column encode_strings(const ColumnView& strings,
                      const std::shared_ptr<const Dictionary>& dictionary) {
    if (strings.type() != Type::string) {
        fail(ErrorKind::data, "only strings can be encoded, not {}", to_string(strings.type()));
    }
    const Column codes("", Type::string, SharedBytes::of(codes_of(strings, *dictionary)),
                       dictionary);
    return strings.nulls() == nullptr
               ? codes
               : codes.with_nulls(std::vector(strings.nulls(), strings.nulls() + strings.size()));
}

} // namespace texeldb::detail
