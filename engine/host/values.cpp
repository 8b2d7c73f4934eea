#include "host/values.hpp"

namespace texeldb::detail {

void widen_integers(const ColumnView& values, std::uint64_t* wide) {
    const void* const given = values.data();
    const std::size_t count = values.size();
    if (values.type() == Type::boolean) {
        for (std::size_t i = 0; i < count; ++i) {
            wide[i] = load<std::uint8_t>(given, i) != 0 ? 1 : 0;
        }
        return;
    }
    visit_storage(values.type().element, [&]<class T>(T) {
        if constexpr (std::is_integral_v<T>) {
            for (std::size_t i = 0; i < count; ++i) {
                wide[i] = static_cast<std::uint64_t>(+load<T>(given, i));
            }
        }
    });
}

void gather_rows(const void* from, std::span<const std::uint32_t> rows, std::size_t bytes,
                 void* to) {
    const auto* const source = static_cast<const std::byte*>(from);
    visit_size(bytes, [=](auto size) {
        auto* next = static_cast<std::byte*>(to);
        for (const std::uint32_t row : rows) {
            std::memmove(next, source + row * size, size);
            next += size;
        }
    });
}

} // namespace texeldb::detail
