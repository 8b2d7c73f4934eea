#include "base/text.hpp"
#include "c/handles.hpp"

using namespace texeldb;
using namespace texeldb::detail;
using namespace texeldb::detail::c;

namespace {

/// The column, once it is known to be on the host and to have that row.
const Column& column_with_row(const texeldb_result* result, const char* name, std::size_t row) {
    const texeldb_result& self = object_of(result, "result");
    const std::size_t index = self.column_index(name);
    if (self.resident) {
        fail(ErrorKind::usage, "the result is on the device; use texeldb_result_download first");
    }
    if (row >= self.rows) {
        fail(ErrorKind::usage, "there is no row {} in a result of {} rows", row, self.rows);
    }
    return self.host.columns[index];
}

Result on_the_host(const texeldb_result& result) {
    if (!result.resident) {
        return result.host;
    }
    const auto& [database, answers] = *result.resident;
    if (result.missing) {
        return database.download(answers);
    }
    answers.wait();
    Result copy{.note = answers.note};
    for (const DeviceColumn& column : answers.columns) {
        copy.columns.push_back(database.download(column));
    }
    return copy;
}

} // namespace

template <class Answers>
void texeldb_result::point_at(const Answers& answers) {
    for (const auto& column : answers.columns) {
        names.push_back(std::invoke(&std::decay_t<decltype(column)>::name, column).c_str());
        columns.push_back(array_of(column));
    }
    if (answers.rows) {
        row_numbers = array_of(*answers.rows);
    }
    note = answers.note.c_str();
    if (!joins) {
        rows = missing.emplace(array_of(answers.missing)).rows;
        return;
    }
    rows = columns.empty() ? 0 : columns[0].rows;
    for (const JoinCount& join : *joins) {
        join_counts.push_back({join.name.c_str(), join.rows, join.misses});
    }
}

/// A statement's column has a dictionary of its own if the pack lacks one of its strings. A C array
/// names no dictionary, so those codes would be taken for the pack's.
void texeldb_result::point_at_pack_codes() {
    for (std::size_t i = 0; i < columns.size(); ++i) {
        const Column& strings = host.columns[i];
        if (strings.type() != Type::string || strings.dictionary().get() == &pack.dictionary()) {
            continue;
        }
        const Column encoded = pack.encode(strings);
        const std::span found = encoded.values<std::uint32_t>();
        std::vector<std::uint32_t>& codes = pack_codes_.emplace_back(found.size());
        for (std::size_t row = 0; row < codes.size(); ++row) {
            codes[row] = strings.is_null(row) ? 0 : found[row];
        }
        columns[i].values = codes.data();
    }
}

texeldb_result::texeldb_result(Pack source, Result answers, Joins statement_joins)
    : Tagged(tag), pack(std::move(source)), host(std::move(answers)),
      joins(std::move(statement_joins)) {
    point_at(host);
    point_at_pack_codes();
    remember_codes(columns, pack, known_codes_);
}

texeldb_result::texeldb_result(const Database& source, DeviceResult answers, Joins statement_joins)
    : Tagged(tag), pack(source.pack()), resident({source, std::move(answers)}),
      joins(std::move(statement_joins)) {
    point_at(resident->answers);
    remember_codes(columns, pack, known_codes_);
}

std::size_t texeldb_result::column_index(const char* name) const {
    const std::string_view wanted = text_of(name, "column");
    const auto found = std::ranges::find(names, wanted);
    if (found == names.end()) {
        fail(ErrorKind::data, "the result has no column '{}'; {}", wanted,
             suggest(wanted, std::vector<std::string>(names.begin(), names.end())));
    }
    return static_cast<std::size_t>(found - names.begin());
}

texeldb_status texeldb_result_inspect(const texeldb_result* result, texeldb_result_info* info) {
    return guarded(__func__, [&] {
        const texeldb_result& self = object_of(result, "result");
        write_sized(info, {.struct_size = 0,
                           .rows = self.rows,
                           .column_names = self.names.data(),
                           .columns = self.columns.data(),
                           .column_count = self.columns.size(),
                           .missing = self.missing ? &*self.missing : nullptr,
                           .row_numbers = self.row_numbers ? &*self.row_numbers : nullptr,
                           .joins = self.join_counts.data(),
                           .join_count = self.join_counts.size(),
                           .note = self.note,
                           .done = self.resident ? self.resident->answers.done.get() : nullptr});
    });
}

texeldb_status texeldb_result_column(const texeldb_result* result, const char* name,
                                     texeldb_type type, texeldb_array* column) {
    return guarded(__func__, [&] {
        cleared(column, "column");
        const texeldb_result& self = object_of(result, "result");
        const texeldb_array& found = self.columns[self.column_index(name)];
        if (type != TEXELDB_ANY_TYPE && type != found.type) {
            fail(ErrorKind::data, "column '{}' holds {}, not {}", name,
                 texeldb_type_name(found.type), texeldb_type_name(type));
        }
        *column = found;
    });
}

texeldb_status texeldb_result_text(const texeldb_result* result, const char* column, size_t row,
                                   const char** text, size_t* length) {
    return guarded(__func__, [&] {
        cleared(text, "text");
        cleared(length, "length");
        const Column& strings = column_with_row(result, column, row);
        const std::string_view found = strings.text(row);
        if (!strings.is_null(row)) {
            // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage)
            *text = found.empty() ? "" : found.data();
            *length = found.size();
        }
    });
}

texeldb_status texeldb_result_format(const texeldb_result* result, const char* column, size_t row,
                                     char* text, size_t capacity) {
    return guarded(__func__, [&] {
        require_pointer(text, "text");
        if (capacity > 0) {
            *text = '\0';
        }
        const std::string value = column_with_row(result, column, row).format(row);
        if (value.size() >= capacity) {
            fail(ErrorKind::usage, "row {} of '{}' needs {} bytes, but the capacity is {}", row,
                 column, value.size() + 1, capacity);
        }
        std::memcpy(text, value.c_str(), value.size() + 1);
    });
}

texeldb_status texeldb_result_wait(const texeldb_result* result) {
    return guarded(__func__, [&] {
        if (const auto& resident = object_of(result, "result").resident) {
            resident->answers.wait();
        }
    });
}

texeldb_status texeldb_result_download(const texeldb_result* result, texeldb_result** on_host) {
    return create(__func__, on_host, [&] {
        const texeldb_result& self = object_of(result, "result");
        return std::make_unique<texeldb_result>(self.pack, on_the_host(self), self.joins);
    });
}

void texeldb_result_free(texeldb_result* result) { destroy(__func__, result); }
