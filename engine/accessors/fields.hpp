#pragma once

#include "accessors/record_reader.hpp"

/// A column's value as a field of the struct that accessors return.
namespace texeldb::detail {

constexpr bool is_wide(std::size_t bytes) { return bytes > texel_bytes; }

/// The type of a field that users see, and of one in a shape with `raw_vectors`.
std::string field_type(ColumnType type);
std::string raw_field_type(ColumnType type);

/// The real that a scaled code stands for. All are expressions, the column's number too.
std::string scaled_value(const QuantityReader& head, Type real, const std::string& column,
                         const std::string& code);

/// A u32x4 with that texel's worth of a vector, from its raw field.
std::string vector_part(ColumnType type, const std::string& prefix, std::size_t column,
                        const std::string& raw, const std::string& part);

/// Fills the fields of `answer` from a table's records. `RowShape` says what raw vectors are.
class FieldWriter {
public:
    FieldWriter(SourceWriter& out, const QuantityReader& head, const TableLayout& layout,
                const std::string& prefix, bool raw_vectors)
        : out_(out), head_(head), table_(layout.data()), columns_(layout.rows.columns),
          prefix_(prefix), raw_vectors_(raw_vectors) {}

    /// What must come before the struct.
    void write_helpers(std::size_t column);
    /// Sets `answer.NAME` and `answer.NAME_null`, where a variable `found` is in scope.
    void write_value(RecordReader& reader, std::size_t column, const std::string& name);

private:
    [[nodiscard]] std::string scaled_arguments(std::size_t column, const std::string& codes) const;
    void write_vector_code(std::size_t column);
    [[nodiscard]] std::string raw_field(RecordReader& reader, std::size_t column) const;
    void write_compound(const std::string& source, std::size_t column, const std::string& name);

    SourceWriter& out_;
    const QuantityReader& head_;
    const TableData& table_;
    const std::vector<ColumnLayout>& columns_;
    const std::string& prefix_;
    bool raw_vectors_;
};

} // namespace texeldb::detail
