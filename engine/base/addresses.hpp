#pragma once

#include <texeldb/types.hpp>

#include <compare>
#include <optional>

/// IP addresses and UUIDs, as text and as numbers.
namespace texeldb::detail {

/// Sixteen bytes as the number that they spell, the first being the most significant.
struct Uint128 {
    std::uint64_t high = 0;
    std::uint64_t low = 0;

    static Uint128 at(const void* array, std::size_t index) {
        const auto* const bytes = static_cast<const std::uint8_t*>(array) + 16 * index;
        const auto join = [](const std::uint8_t* b) {
            const auto word = [](const std::uint8_t* c) {
                return std::uint32_t{c[0]} << 24 | std::uint32_t{c[1]} << 16 |
                       std::uint32_t{c[2]} << 8 | c[3];
            };
            return std::uint64_t{word(b)} << 32 | word(b + 4);
        };
        return {join(bytes), join(bytes + 8)};
    }
    [[nodiscard]] std::array<std::uint8_t, 16> bytes() const;
    /// The high half, and then the low one.
    [[nodiscard]] std::uint64_t half(std::size_t number) const { return number == 0 ? high : low; }

    /// Both wrap around.
    Uint128 operator-(Uint128 other) const {
        return {high - other.high - (low < other.low ? 1 : 0), low - other.low};
    }
    [[nodiscard]] Uint128 next() const { return {high + (low + 1 == 0 ? 1 : 0), low + 1}; }

    friend auto operator<=>(const Uint128&, const Uint128&) = default;
};

/// The low half of 0.0.0.0.
inline constexpr std::uint64_t first_ipv4 = 0xFFFF'0000'0000;

constexpr bool is_ipv4(Uint128 address) { return address.high == 0 && address.low >> 32 == 0xFFFF; }

/// A number below 2^32 is an IPv4 address, and any other an IPv6 one.
constexpr Uint128 address_numbered(Uint128 number) {
    return number.high == 0 && number.low >> 32 == 0 ? Uint128{0, first_ipv4 | number.low} : number;
}

/// An address is dotted, has colons, or is a decimal number. A UUID is 32 hexadecimal digits, with
/// or without its hyphens and braces. Blanks around either are ignored.
std::optional<Uint128> read_128_bits(Type type, std::string_view text);
/// Whether it can only be an IPv6 address. Eight pairs of digits may be a hardware address.
bool is_ipv6_text(std::string_view text);
/// "an IP address" or "a UUID".
std::string_view name_of_128_bits(Type type);
/// In lower case. An IPv6 address is as RFC 5952 has it.
void append_128_bits(std::string& out, Type type, Uint128 value);

struct Network {
    Uint128 first;
    Uint128 last;
};

/// ADDRESS/BITS, ADDRESS/MASK or one address. Throws an error that says what is wrong with it.
Network read_network(std::string_view text);

} // namespace texeldb::detail
