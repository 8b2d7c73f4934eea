#include "results/spool.hpp"

#include "common/contents.hpp"
#include "common/names.hpp"

#include <cerrno>
#include <cstring>
#include <limits>

namespace texeldb::datasets {
namespace {

struct ColumnHead {
    std::uint32_t element;
    std::uint32_t length;
    std::uint32_t has_nulls;
};

/// Echoed queries may be integers in one block and floats in the next, or dates and timestamps.
void require_same_kind(ColumnType a, ColumnType b, const std::string& name) {
    const bool both_numbers = is_number(a.element) && is_number(b.element) && a.length == b.length;
    if (!both_numbers && !(is_time(a.element) && is_time(b.element))) {
        fail(ErrorKind::usage, "column '{}' changed from {} to {}", name, to_string(a),
             to_string(b));
    }
}

/// What a column that came in several types might be saved as, best first.
std::vector<Type> common_types(const std::set<Type>& types) {
    if (types.contains(Type::timestamp_ns)) {
        return {Type::timestamp_ns, Type::timestamp};
    }
    if (is_time(*types.begin())) {
        return {Type::timestamp};
    }
    if (std::ranges::any_of(types, is_float)) {
        return {Type::float64, Type::int64, Type::uint64};
    }
    return {Type::int64, Type::uint64, Type::float64};
}

bool holds_exactly(Type type, const Column& column) {
    try {
        return convert(column, type).worst_error == 0;
    } catch (const Error&) {
        return false;
    }
}

void blank_out_nulls(std::vector<std::byte>& values, ColumnType type,
                     std::span<const std::uint8_t> nulls) {
    const Half half = to_half(std::numeric_limits<double>::quiet_NaN());
    const float single = std::numeric_limits<float>::quiet_NaN();
    const double wide = is_float(type.element) ? std::numeric_limits<double>::quiet_NaN() : 0;
    const void* blank = &wide;
    const std::int64_t not_a_time = std::numeric_limits<std::int64_t>::min();
    blank = is_timestamp(type.element) ? &not_a_time : blank;
    blank = type.element == Type::float16 ? &half : blank;
    blank = type.element == Type::float32 ? &single : blank;
    const std::size_t bytes = size_of(type.element);
    for (std::size_t i = 0; i < nulls.size() * type.length; ++i) {
        if (nulls[i / type.length] != 0) {
            std::memcpy(&values[i * bytes], blank, bytes);
        }
    }
}

Column with_blank_nulls(const Column& column) {
    if (column.nulls().empty() || column.type() == Type::string) {
        return column;
    }
    std::vector values(column.bytes().begin(), column.bytes().end());
    blank_out_nulls(values, column.type(), column.nulls());
    return Column(column.name(), column.type(), SharedBytes::of(std::move(values)))
        .with_nulls(std::vector(column.nulls().begin(), column.nulls().end()));
}

Column mask_of(const Column& column) {
    std::vector<std::uint8_t> mask(column.size());
    std::ranges::transform(column.nulls(), mask.begin(), [](auto null) { return null != 0; });
    return {"", Type::boolean, SharedBytes::of(std::move(mask))};
}

} // namespace

Spool::Spool(const fs::path& target, const Names& names)
    : target_(target), scratch_(target),
      file_(scratch_.temporary(), std::ios::binary | std::ios::in | std::ios::out) {
    for (const std::string& name : names) {
        seen_.push_back({{name}});
    }
    require_good();
}

void Spool::require_good() const {
    if (!file_) {
        fail(ErrorKind::file, "cannot write {}: {}", target_.string(),
             std::generic_category().message(errno));
    }
}

void Spool::put(const void* bytes, std::size_t size) {
    file_.write(static_cast<const char*>(bytes), static_cast<std::streamsize>(size));
    require_good();
}

template <class T>
std::vector<T> Spool::get(std::size_t count) {
    std::vector<T> values(count);
    file_.read(reinterpret_cast<char*>(values.data()),
               static_cast<std::streamsize>(count * sizeof(T)));
    require_good();
    return values;
}

void Spool::add(std::span<const ColumnView> columns) {
    const std::size_t rows = columns[0].size();
    put(&rows, sizeof rows);
    for (std::size_t i = 0; i < columns.size(); ++i) {
        Stored& stored = seen_[i].stored;
        if (blocks_ == 0) {
            stored.type = columns[i].type();
        } else if (stored.type != columns[i].type()) {
            require_same_kind(stored.type, columns[i].type(), stored.name);
        }
        seen_[i].types.insert(columns[i].type().element);
        put_column(columns[i], seen_[i]);
    }
    rows_ += rows;
    ++blocks_;
}

void Spool::put_column(const ColumnView& column, Seen& seen) {
    const std::span nulls(column.nulls(), column.nulls() != nullptr ? column.size() : 0);
    const bool has_nulls = std::ranges::any_of(nulls, [](auto null) { return null != 0; });
    const ColumnHead head{static_cast<std::uint32_t>(column.type().element), column.type().length,
                          has_nulls ? 1U : 0U};
    seen.has_nulls = seen.has_nulls || has_nulls;
    put(&head, sizeof head);
    put(nulls.data(), has_nulls ? nulls.size() : 0);
    if (column.type() != Type::string) {
        put(column.data(), column.size() * column.type().bytes());
        return;
    }
    std::vector<std::size_t> ends{0};
    std::string all;
    for (std::size_t row = 0; row < column.size(); ++row) {
        const std::string_view text = column.text(row);
        const auto characters = static_cast<std::size_t>(
            std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; }));
        seen.stored.longest_bytes = std::max(seen.stored.longest_bytes, text.size());
        seen.stored.longest_characters = std::max(seen.stored.longest_characters, characters);
        ends.push_back((all += text).size());
    }
    put(ends.data(), ends.size() * sizeof(std::size_t));
    put(all.data(), all.size());
}

Column Spool::get_column(const std::string& name, std::size_t rows) {
    const ColumnHead head = get<ColumnHead>(1)[0];
    const ColumnType type(static_cast<Type>(head.element), head.length);
    std::vector<std::uint8_t> nulls = get<std::uint8_t>(head.has_nulls != 0 ? rows : 0);
    if (type != Type::string) {
        return Column(name, type, SharedBytes::of(get<std::byte>(rows * type.bytes())))
            .with_nulls(std::move(nulls));
    }
    const std::vector<std::size_t> ends = get<std::size_t>(rows + 1);
    const std::vector<char> all = get<char>(ends.back());
    std::vector<std::string_view> texts(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        texts[row] = {all.data() + ends[row], ends[row + 1] - ends[row]};
    }
    return {name, ColumnView(texts).with_nulls(nulls)};
}

void Spool::each_block(const std::function<void(const std::vector<Column>&)>& take) {
    file_.flush().seekp(0);
    require_good();
    for (std::size_t block = 0; block < blocks_; ++block) {
        const std::size_t rows = get<std::size_t>(1)[0];
        std::vector<Column> columns;
        for (const Seen& seen : seen_) {
            columns.push_back(get_column(seen.stored.name, rows));
        }
        take(columns);
    }
}

void Spool::unify_types(std::size_t index) {
    Stored& stored = seen_[index].stored;
    std::vector<Type> types = common_types(seen_[index].types);
    each_block([&](const std::vector<Column>& block) {
        std::erase_if(types, [&](Type type) { return !holds_exactly(type, block[index]); });
    });
    if (!types.empty()) {
        stored.type.element = types[0];
        return;
    }
    stored.type = Type::string;
    each_block([&](const std::vector<Column>& block) {
        for (std::size_t row = 0; row < block[index].size(); ++row) {
            stored.longest_bytes = std::max(stored.longest_bytes, block[index].format(row).size());
        }
    });
    stored.longest_characters = stored.longest_bytes;
}

std::vector<Stored> Spool::layout() {
    for (std::size_t i = 0; i < seen_.size(); ++i) {
        if (seen_[i].types.size() > 1) {
            unify_types(i);
        }
    }
    std::set<std::string> taken;
    for (const Seen& seen : seen_) {
        taken.insert(seen.stored.name);
    }
    std::vector<Stored> columns;
    for (const Seen& seen : seen_) {
        columns.push_back(seen.stored);
        if (seen.has_nulls) {
            std::string name = seen.stored.name + "_null";
            while (!taken.insert(name).second) {
                name += '_';
            }
            columns.push_back({name, Type::boolean});
        }
    }
    return columns;
}

Notes Spool::replay(const std::function<void(const std::vector<Column>&)>& take) {
    each_block([&](const std::vector<Column>& block) {
        std::vector<Column> columns;
        for (std::size_t i = 0; i < block.size(); ++i) {
            const Column column = seen_[i].became_text()
                                      ? as_text(block[i])
                                      : convert(block[i], seen_[i].stored.type.element).column;
            columns.push_back(with_blank_nulls(column));
            if (seen_[i].has_nulls) {
                columns.push_back(mask_of(column));
            }
        }
        take(columns);
    });
    Notes notes;
    Names masked;
    for (const Seen& seen : seen_) {
        masked.insert(masked.end(), seen.has_nulls ? 1 : 0, seen.stored.name);
    }
    if (!masked.empty()) {
        notes.push_back(
            fmt::format("nulls in {} are marked by booleans named NAME_null", listed(masked)));
    }
    for (const Seen& seen : seen_) {
        if (seen.became_text()) {
            notes.push_back(fmt::format("'{}' is saved as text, since no other type holds all its "
                                        "values exactly",
                                        seen.stored.name));
        }
    }
    return notes;
}

} // namespace texeldb::datasets
