#include "results/spool.hpp"

#include <bit>
#include <cstring>
#include <limits>

namespace texeldb::datasets {
namespace {

constexpr std::size_t copy_bytes = std::size_t{4} << 20;

std::size_t stored_bytes(const Stored& column) {
    if (column.type == Type::string) {
        return 4 * std::max<std::size_t>(column.longest_characters, 1);
    }
    return is_time(column.type.element) ? 8 : column.type.bytes();
}

std::string type_code(const Stored& column) {
    const Type type = column.type.element;
    const char order = std::endian::native == std::endian::little ? '<' : '>';
    if (type == Type::string) {
        return fmt::format("{}U{}", order, stored_bytes(column) / 4);
    }
    if (is_time(type)) {
        const char* fraction = type == Type::timestamp ? "us" : "ns";
        return fmt::format("{}M8[{}]", order, type == Type::date ? "D" : fraction);
    }
    // int8, uint8, float32 and bool start with NumPy's letter for their kind.
    return fmt::format("{}{}{}", size_of(type) == 1 ? '|' : order, to_string(type)[0],
                       size_of(type));
}

std::string python_string(std::string_view text) {
    std::string literal = "'";
    for (const char c : text) {
        const bool escape = (c >= 0 && c < ' ') || c == '\'' || c == '\\';
        literal += escape ? fmt::format("\\x{:02x}", static_cast<int>(c)) : std::string(1, c);
    }
    return literal + "'";
}

std::string make_header(const std::vector<Stored>& columns, std::size_t rows) {
    Names fields;
    for (const Stored& column : columns) {
        fields.push_back(
            fmt::format("({}, '{}'{})", python_string(column.name), type_code(column),
                        column.type.is_vector() ? fmt::format(", ({},)", column.type.length) : ""));
    }
    std::string text = fmt::format("{{'descr': [{}], 'fortran_order': False, 'shape': ({},), }}",
                                   join(fields), rows);
    const bool is_simple =
        text.size() < 65'000 && std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
    std::string start = std::string("\x93NUMPY") + (is_simple ? '\1' : '\3') + '\0';
    const std::size_t length_bytes = is_simple ? 2 : 4;
    text.append(63 - (start.size() + length_bytes + text.size()) % 64, ' ') += '\n';
    for (std::size_t i = 0; i < length_bytes; ++i) {
        start += static_cast<char>(text.size() >> (8 * i));
    }
    return start + text;
}

void put_ucs4(char* out, std::string_view text) {
    for (std::size_t i = 0; i < text.size(); out += 4) {
        const auto lead = static_cast<unsigned char>(text[i++]);
        char32_t point = lead & (0xFFU >> std::countl_one(lead));
        for (; i < text.size() && (text[i] & 0xC0) == 0x80; ++i) {
            point = point << 6 | (text[i] & 0x3F);
        }
        std::memcpy(out, &point, 4);
    }
}

void put_value(char* out, const ColumnView& column, std::size_t row, std::size_t bytes) {
    if (column.type() == Type::string) {
        put_ucs4(out, column.text(row));
    } else if (is_time(column.type().element)) {
        constexpr std::int64_t not_a_time = std::numeric_limits<std::int64_t>::min();
        const std::int64_t value = column.type() == Type::date
                                       ? static_cast<const std::int32_t*>(column.data())[row]
                                       : static_cast<const std::int64_t*>(column.data())[row];
        std::memcpy(out, column.is_null(row) ? &not_a_time : &value, 8);
    } else {
        std::memcpy(out, static_cast<const char*>(column.data()) + row * bytes, bytes);
    }
}

class NpySink final : public Sink {
public:
    NpySink(const fs::path& file, const Names& names) : output_(file), spool_(file, names) {}

    void write(std::span<const ColumnView> columns) override { spool_.add(columns); }

    Notes finish() override {
        const std::vector<Stored> layout = spool_.layout();
        for (const Stored& column : layout) {
            offsets_.push_back(offsets_.back() + stored_bytes(column));
        }
        output_.write(make_header(layout, spool_.rows()));
        Notes notes =
            spool_.replay([&](const std::vector<Column>& block) { write_records(block); });
        output_.commit();
        return notes;
    }

private:
    void write_records(const std::vector<Column>& block) {
        const std::size_t record = offsets_.back();
        const std::size_t step = std::max<std::size_t>(copy_bytes / record, 1);
        for (std::size_t first = 0; first < block[0].size(); first += step) {
            const std::size_t count = std::min(step, block[0].size() - first);
            records_.assign(count * record, '\0');
            for (std::size_t i = 0; i < block.size(); ++i) {
                const ColumnView column = block[i];
                for (std::size_t row = 0; row < count; ++row) {
                    put_value(&records_[row * record + offsets_[i]], column, first + row,
                              offsets_[i + 1] - offsets_[i]);
                }
            }
            output_.write(records_);
        }
    }

    Destination output_;
    Spool spool_;
    std::vector<std::size_t> offsets_{0};
    std::string records_;
};

} // namespace

std::unique_ptr<Sink> npy_sink(const fs::path& file, const Names& names) {
    return std::make_unique<NpySink>(file, names);
}

} // namespace texeldb::datasets
