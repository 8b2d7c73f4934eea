#pragma once

#include "queries/source.hpp"
#include "text/cells.hpp"

namespace texeldb::datasets {

/// Cells of one column, each with its line.
struct Cells {
    std::span<const std::string_view> texts;
    std::span<const std::uint64_t> lines;
};

/// Turns the cells of one query column into values that compare exactly with the table's.
class ParameterParser {
public:
    ParameterParser(WantedValue wanted, std::string column, const ReadOptions& options,
                    char separator);

    /// Queries are answered before the file ends, so its first rows must show its conventions.
    void preview(std::string_view cell, std::uint64_t line, Witness& file);
    void decide(const Witness& file) { file_ = file; }

    /// For a parameter that is not a string. It stops early where no one type holds a cell together
    /// with those before it, as with 0.5 after a 64-bit integer.
    Column parse(Cells cells);
    [[nodiscard]] bool is_missing(std::string_view cell) const;

private:
    Number number(std::string_view cell, std::uint64_t line);
    std::optional<WrittenTime> moment(std::string_view cell, std::uint64_t line);
    [[nodiscard]] std::int64_t ticks_of(const WrittenTime& time, Type type, std::string_view cell,
                                        std::uint64_t line) const;
    /// For a cell that is not of the type: fine if it stands for null.
    void require_null(std::string_view cell, std::uint64_t line, std::string_view expected) const;
    void require_one_scale() const;

    Column integers(Cells cells);
    Column reals(Cells cells);
    Column exact_numbers(Cells cells);
    Column times(Cells cells);
    Column coordinates(Cells cells);
    [[nodiscard]] Column identifiers(Cells cells) const;

    WantedValue wanted_;
    std::string column_;
    Names missing_;
    char separator_;
    Conventions conventions_;
    bool counts_percent_;
    ColumnScale scale_;
    Witness own_;
    Witness file_;
};

} // namespace texeldb::datasets
