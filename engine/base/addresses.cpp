#include "base/addresses.hpp"

#include "base/fail.hpp"
#include "base/os.hpp"
#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>

namespace texeldb::detail {
namespace {

bool is_all_digits(std::string_view text) {
    return !text.empty() && std::ranges::all_of(text, is_digit);
}

std::optional<Uint128> read_decimal_128(std::string_view digits) {
    std::array<std::uint64_t, 4> words{}; // The least significant first.
    for (const char digit : digits) {
        std::uint64_t carry = digit - '0';
        for (std::uint64_t& word : words) {
            carry += 10 * word;
            word = carry & 0xFFFF'FFFF;
            carry >>= 32;
        }
        if (carry != 0) {
            return std::nullopt;
        }
    }
    return Uint128{words[3] << 32 | words[2], words[1] << 32 | words[0]};
}

std::optional<Uint128> read_ip(std::string_view text) {
    if (is_all_digits(text)) {
        const std::optional<Uint128> number = read_decimal_128(text);
        return number ? std::optional(address_numbered(*number)) : std::nullopt;
    }
    const bool is_dotted = text.find(':') == std::string_view::npos;
    const auto bytes = os::parse_ipv6((is_dotted ? "::ffff:" : "") + std::string(text));
    const std::optional read = bytes ? std::optional(Uint128::at(bytes->data(), 0)) : std::nullopt;
    return read && is_dotted && !is_ipv4(*read) ? std::nullopt : read;
}

constexpr std::array<std::size_t, 4> uuid_hyphens{8, 13, 18, 23};

std::optional<Uint128> read_uuid(std::string_view text) {
    if (text.starts_with('{') && text.ends_with('}')) {
        text = text.substr(1, text.size() - 2);
    }
    std::string digits(text);
    if (text.size() == 36 &&
        std::ranges::all_of(uuid_hyphens, [&](std::size_t at) { return text[at] == '-'; })) {
        std::erase(digits, '-');
    }
    const auto read = [&](std::size_t first, std::uint64_t& half) {
        const char* const end = digits.data() + first + 16;
        return std::from_chars(end - 16, end, half, 16).ptr == end;
    };
    Uint128 value;
    return digits.size() == 32 && read(0, value.high) && read(16, value.low) ? std::optional(value)
                                                                             : std::nullopt;
}

void append_ipv6(std::string& out, Uint128 address) {
    std::array<std::uint16_t, 8> groups{};
    std::size_t zeros_end = 0; // Of the first of the longest runs of zeros.
    std::size_t zeros = 0;
    for (std::size_t i = 0, run = 0; i < groups.size(); ++i) {
        groups.at(i) = static_cast<std::uint16_t>(address.half(i / 4) >> (48 - i % 4 * 16));
        run = groups.at(i) == 0 ? run + 1 : 0;
        if (run > zeros) {
            zeros = run;
            zeros_end = i + 1;
        }
    }
    const std::span all(groups);
    out += zeros < 2 ? fmt::format("{:x}", fmt::join(all, ":"))
                     : fmt::format("{:x}::{:x}", fmt::join(all.first(zeros_end - zeros), ":"),
                                   fmt::join(all.subspan(zeros_end), ":"));
}

/// How many of an address's last bits a prefix length, or an IPv4 mask, leaves free.
std::optional<unsigned> free_bits(std::string_view prefix, bool is_dotted) {
    const unsigned width = is_dotted ? 32 : 128;
    if (unsigned bits = width + 1; is_all_digits(prefix)) {
        std::from_chars(prefix.data(), prefix.data() + prefix.size(), bits);
        return bits <= width ? std::optional(width - bits) : std::nullopt;
    }
    const std::optional<Uint128> mask = is_dotted ? read_ip(prefix) : std::nullopt;
    if (!mask || !is_ipv4(*mask)) {
        return std::nullopt;
    }
    const auto free = static_cast<std::uint32_t>(~mask->low);
    return (free & (free + 1)) == 0 ? std::optional<unsigned>(std::popcount(free)) : std::nullopt;
}

} // namespace

std::array<std::uint8_t, 16> Uint128::bytes() const {
    std::array<std::uint8_t, 16> all{};
    for (std::size_t i = 0; i < all.size(); ++i) {
        all.at(i) = static_cast<std::uint8_t>(half(i / 8) >> (56 - i % 8 * 8));
    }
    return all;
}

std::optional<Uint128> read_128_bits(Type type, std::string_view text) {
    return (type == Type::ip ? read_ip : read_uuid)(trimmed(text));
}

bool is_ipv6_text(std::string_view text) {
    const auto colons = std::ranges::count(text, ':');
    const bool is_eui_64 =
        colons == 7 && text.size() == 23 && text.find("::") == std::string_view::npos;
    return colons > 0 && !is_eui_64 && read_128_bits(Type::ip, text);
}

std::string_view name_of_128_bits(Type type) {
    return type == Type::ip ? "an IP address" : "a UUID";
}

void append_128_bits(std::string& out, Type type, Uint128 value) {
    if (type == Type::uuid) {
        const std::size_t start = out.size();
        out += fmt::format("{:016x}{:016x}", value.high, value.low);
        std::ranges::for_each(uuid_hyphens, [&](std::size_t at) { out.insert(start + at, "-"); });
    } else if (is_ipv4(value)) {
        const std::array bytes = value.bytes();
        out += fmt::format("{}", fmt::join(std::span(bytes).last(4), "."));
    } else {
        append_ipv6(out, value);
    }
}

Network read_network(std::string_view text) {
    text = trimmed(text);
    const std::string_view address = text.substr(0, text.find('/'));
    const std::optional<Uint128> given = is_all_digits(address) ? std::nullopt : read_ip(address);
    const std::optional<unsigned> free =
        address.size() == text.size() ? 0U
                                      : free_bits(text.substr(address.size() + 1),
                                                  address.find(':') == std::string_view::npos);
    if (!given || !free) {
        fail(ErrorKind::data, "'{:.60}' is not a network such as 10.0.0.0/8 or 2001:db8::/32",
             text);
    }
    const auto ones = [](unsigned bits) { return bits >= 64 ? ~0ULL : (1ULL << bits) - 1; };
    const Uint128 host{ones(std::max(*free, 64U) - 64), ones(*free)};
    const Uint128 first{given->high & ~host.high, given->low & ~host.low};
    if (first != *given) {
        std::string start;
        append_128_bits(start, Type::ip, first);
        fail(ErrorKind::data, "'{}' has bits set beyond its prefix; that network starts at {}",
             text, start);
    }
    return {first, {first.high | host.high, first.low | host.low}};
}

} // namespace texeldb::detail
