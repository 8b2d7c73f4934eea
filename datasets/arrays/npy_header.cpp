#include "arrays/npy.hpp"

#include "common/names.hpp"
#include "text/decoder.hpp"
#include "text/numbers.hpp"

#include <bit>

namespace texeldb::datasets {
namespace {

constexpr std::size_t longest_header = std::size_t{1} << 20;
constexpr int deepest_record = 16;
constexpr const char* native_utf32 =
    std::endian::native == std::endian::little ? "UTF-32LE" : "UTF-32BE";

std::size_t to_size(std::string_view digits) {
    const Number number = parse_number(digits);
    if (!number.fits(Type::int64) || number.negative) {
        fail(ErrorKind::data, "its .npy header is damaged: {} is not a size", excerpt(digits));
    }
    return number.magnitude;
}

/// The nanoseconds in a unit of datetime64, such as "[ms]".
std::optional<std::int64_t> tick_of(std::string_view unit) {
    constexpr std::int64_t second = 1'000'000'000;
    constexpr std::array<std::pair<std::string_view, std::int64_t>, 8> ticks{
        {{"[ns]", 1},
         {"[us]", 1000},
         {"[ms]", 1'000'000},
         {"[s]", second},
         {"[m]", 60 * second},
         {"[h]", 3600 * second},
         {"[D]", 86'400 * second},
         {"[W]", 604'800 * second}}};
    for (const auto& [name, tick] : ticks) {
        if (unit == name) {
            return tick;
        }
    }
    return std::nullopt;
}

/// The coarsest type that counts whole ticks.
Type time_type(std::int64_t tick) {
    if (tick >= tick_nanoseconds(Type::date)) {
        return Type::date;
    }
    return tick == 1 ? Type::timestamp_ns : Type::timestamp;
}

/// The code of one element, such as "<f8", "|S10" or "<M8[ns]".
struct TypeCode {
    bool swapped = false;
    char kind = '?';
    std::size_t bytes = 0;
    std::string unit;

    explicit TypeCode(std::string_view text) {
        const bool big = take(text, ">");
        const bool little = take(text, "<");
        swapped = std::endian::native == std::endian::little ? big : little;
        take(text, "|");
        take(text, "=");
        kind = text.empty() ? '?' : text[0];
        const std::size_t bracket = std::min(text.find('['), text.size());
        unit = text.substr(bracket);
        bytes = kind == 'O' ? 8 : to_size(bracket > 1 ? text.substr(1, bracket - 1) : "");
        bytes = checked_count({bytes}, 4) * (kind == 'U' ? 4 : 1);
    }

    /// Nothing if no column can hold it.
    [[nodiscard]] std::optional<RecordField> field() const {
        RecordField made{.bytes = bytes, .swapped = swapped && kind != 'S'};
        const std::string code = fmt::format("{}{}{}", kind, bytes, unit);
        const auto tick = tick_of(unit);
        if ((kind == 'S' || kind == 'U') && bytes > 0) {
            made.type = Type::string;
            made.coding = RecordField::Coding::padded;
            made.encoding = kind == 'U' ? native_utf32 : "";
        } else if (kind == 'M' && bytes == 8 && tick) {
            made.type = time_type(*tick);
            made.coding = RecordField::Coding::datetime;
            made.tick = *tick;
        } else if (code == "b1") {
            made.type = Type::boolean;
        } else if (is_one_of(code,
                             {"i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"})) {
            made.type = parse_type(fmt::format("{}{}", kind, 8 * bytes));
        } else {
            return std::nullopt;
        }
        return made;
    }
};

/// Reads the Python literal that describes an array.
class HeaderParser {
public:
    explicit HeaderParser(std::string_view text) : text_(text) {}

    NpyHeader parse() {
        Names keys;
        expect("{");
        each_item("}", [&] {
            keys.push_back(string());
            expect(":");
            if (keys.back() == "descr" && header_.item_bytes == 0) {
                header_.has_fields = peek('[');
                description("", 0);
            } else if (keys.back() == "shape") {
                header_.shape = shape();
            } else {
                require(keys.back() == "fortran_order");
                header_.fortran_order = accept("True");
                require(header_.fortran_order || accept("False"));
            }
        });
        require(keys.size() == 3 && contains(keys, "shape") && contains(keys, "descr"));
        if (header_.problem.empty() &&
            (header_.fields.empty() || header_.fields.size() > 2 * limits::columns)) {
            fail(ErrorKind::data, "it has {} that can be read; a table needs 1 to {}",
                 counted(header_.fields.size(), "field"), limits::columns);
        }
        return header_;
    }

private:
    void require(bool holds) const {
        if (!holds) {
            fail(ErrorKind::data, "its .npy header is damaged at {}", excerpt(trimmed(text_)));
        }
    }

    bool peek(char c) { return (text_ = trimmed(text_)).starts_with(c); }
    bool accept(std::string_view word) { return take(text_ = trimmed(text_), word); }
    void expect(std::string_view word) { require(accept(word)); }

    void each_item(std::string_view close, const std::function<void()>& item) {
        while (!accept(close)) {
            item();
            require(accept(",") || text_.starts_with(close));
        }
    }

    std::string string() {
        require(peek('\'') || peek('"'));
        const char quote = text_[0];
        std::string value;
        text_.remove_prefix(1);
        while (!take(text_, {&quote, 1})) {
            value += take(text_, "\\") ? escaped() : std::string(next(1));
        }
        return value;
    }

    std::string_view next(std::size_t count) {
        require(text_.size() >= count);
        const std::string_view taken = text_.substr(0, count);
        text_.remove_prefix(count);
        return taken;
    }

    /// What follows a backslash.
    std::string escaped() {
        const std::string_view letter = next(1);
        if (const std::size_t known = std::string_view("nrt").find(letter); known < 3) {
            return {"\n\r\t"[known]};
        }
        const std::size_t size = std::string_view("xuU").find(letter);
        if (size == std::string_view::npos) {
            return std::string(letter);
        }
        const auto point = static_cast<char32_t>(parse_hex(next(std::size_t{2} << size)).magnitude);
        return Transcoder(native_utf32)
            .to_utf8({reinterpret_cast<const char*>(&point), sizeof point});
    }

    Shape shape() {
        Shape extents;
        expect("(");
        each_item(")", [&] {
            const std::string_view digits(text_.begin(), std::ranges::find_if_not(text_, is_digit));
            require(!digits.empty() && extents.size() < 64);
            extents.push_back(to_size(digits));
            text_.remove_prefix(digits.size());
            take(text_, "L");
        });
        return extents;
    }

    void description(const std::string& name, int depth) {
        if (accept("[")) {
            require(depth < deepest_record);
            each_item("]", [&] { member(name, depth + 1); });
            return;
        }
        const std::string text = string();
        const TypeCode code(text);
        if (auto field = code.field()) {
            field->name = name;
            field->offset = header_.item_bytes;
            header_.fields.push_back(*field);
        } else if (code.kind == 'O') {
            header_.is_pickle = true;
            header_.problem = "it holds pickled Python objects, which can run code and are never "
                              "read; save numbers, or text as array.astype(str)";
        } else if (code.kind != 'V') { // That is padding.
            header_.problem = fmt::format(
                "its type {} is not supported; save integers, floats of up to 64 bits, booleans, "
                "text, or datetime64 in weeks to nanoseconds",
                excerpt(text));
        }
        header_.item_bytes += code.bytes;
    }

    /// (name, description[, shape]), where the name may be (title, name).
    void member(const std::string& parent, int depth) {
        expect("(");
        std::string name;
        if (accept("(")) {
            each_item(")", [&] { name = string(); });
        } else {
            name = string();
        }
        expect(",");
        const std::size_t fields_before = header_.fields.size();
        const std::size_t offset = header_.item_bytes;
        description(parent.empty() ? name : parent + "." + name, depth);
        if (accept(",") && peek('(')) {
            const std::size_t bytes = header_.item_bytes - offset;
            const std::size_t length = checked_count(shape(), bytes);
            if (header_.fields.size() != fields_before + 1 ||
                header_.fields.back().bytes != bytes ||
                !is_number(header_.fields.back().type.element) || length == 0 ||
                length * header_.fields.back().type.length > limits::vector_length) {
                fail(ErrorKind::data, "field '{}' is an array, which must be of 1 to {} numbers",
                     name, limits::vector_length);
            }
            header_.fields.back().type.length *= static_cast<std::uint32_t>(length);
            header_.fields.back().bytes *= length;
            header_.item_bytes = offset + bytes * length;
        }
        expect(")");
    }

    std::string_view text_;
    NpyHeader header_;
};

} // namespace

std::vector<std::byte> read_exactly(const ReadBytes& read, std::size_t size) {
    std::vector<std::byte> bytes;
    while (bytes.size() < size) {
        const std::size_t held = bytes.size();
        const std::size_t step = std::min(size - held, std::max(7 * held, std::size_t{1} << 24));
        bytes.resize(held + step);
        if (const std::size_t got = read(reinterpret_cast<char*>(&bytes[held]), step); got < step) {
            fail(ErrorKind::data, "it is cut short: {} are missing",
                 counted(size - held - got, "byte"));
        }
    }
    return bytes;
}

NpyHeader scan_npy_header(const ReadBytes& read) {
    const auto next = [&](std::size_t size) {
        const std::vector<std::byte> bytes = read_exactly(read, size);
        return std::string(reinterpret_cast<const char*>(bytes.data()), size);
    };
    const std::string start = next(8);
    if (!start.starts_with("\x93NUMPY") || start[6] < 1 || start[6] > 3) {
        fail(ErrorKind::data, "it is not in the .npy format, versions 1 to 3");
    }
    const std::string length_bytes = next(start[6] == 1 ? 2 : 4);
    std::size_t length = 0;
    for (std::size_t i = 0; i < length_bytes.size(); ++i) {
        length |= std::size_t{static_cast<unsigned char>(length_bytes[i])} << (8 * i);
    }
    if (length > longest_header) {
        fail(ErrorKind::data, "its .npy header is damaged: it claims {} bytes", length);
    }
    NpyHeader header =
        HeaderParser(Transcoder(start[6] == 3 ? "UTF-8" : "ISO-8859-1").to_utf8(next(length)))
            .parse();
    header.data_offset = start.size() + length_bytes.size() + length;
    return header;
}

NpyHeader read_npy_header(const ReadBytes& read) {
    NpyHeader header = scan_npy_header(read);
    if (!header.problem.empty()) {
        fail(ErrorKind::data, "{}", header.problem);
    }
    return header;
}

} // namespace texeldb::datasets
