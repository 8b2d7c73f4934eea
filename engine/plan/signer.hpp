#pragma once

#include <texeldb/types.hpp>

#include <algorithm>
#include <string>

namespace texeldb::detail {

/// Writes numbers so that different sequences never read the same.
struct Signer {
    std::string text;

    template <class... Parts>
    void add(const Parts&... parts) {
        (write(parts), ...);
    }

private:
    template <class Part>
    void write(const Part& part) {
        if constexpr (std::is_scalar_v<Part>) {
            auto number = static_cast<std::uint64_t>(part); // NOLINT(*-signed-char-misuse)
            for (; number > 127;
                 number >>= 7) { // Seven bits at a time; the eighth says more follow.
                text.push_back(static_cast<char>(number | 128));
            }
            text.push_back(static_cast<char>(number));
        } else if constexpr (std::is_same_v<Part, ColumnType>) {
            add(part.element, part.length);
        } else if constexpr (std::ranges::range<Part>) {
            add(part.size());
            std::ranges::for_each(part, [&](const auto& item) { this->add(item); });
        } else {
            add(part ? static_cast<std::uint64_t>(*part) + 1 : 0);
        }
    }
};

} // namespace texeldb::detail
