#pragma once

#include "text/amounts.hpp"
#include "text/times.hpp"

#include <array>

namespace texeldb::datasets {

/// Whether a cell is a number, a time or a boolean in any spelling.
bool is_value(std::string_view cell);
/// Whether it is a number, with either decimal mark.
bool is_amount(std::string_view cell);
/// A word for null, or the dots that statistical tables have for one.
bool stands_for_null(std::string_view cell);
/// Three capitals, as currencies and countries have.
bool is_short_code(std::string_view cell);
/// Whether it is neither a value nor a word for null.
bool is_label(std::string_view cell);

using RowCells = std::span<const std::string_view>;

/// What some cells of a column hold.
struct CellTally {
    std::size_t numbers = 0;
    std::size_t values = 0; ///< The numbers too.
    std::size_t labels = 0;
    std::size_t short_codes = 0; ///< Among the labels.
    std::size_t blanks = 0;

    void add(std::string_view cell);
    [[nodiscard]] bool has_numbers() const { return numbers > 0 && numbers >= labels; }
    /// But for a stray word or two.
    [[nodiscard]] bool has_only_values() const { return values > 0 && labels <= 1 + values / 50; }
    [[nodiscard]] bool has_only_numbers() const { return has_only_values() && numbers == values; }
};

/// Tells a column of numbers that a few words have made text from one of codes or of words.
class Strays {
public:
    /// Until its cells prove it to be one of those.
    [[nodiscard]] bool is_watching() const { return is_watching_; }
    void see(std::string_view cell, std::uint64_t line);
    [[nodiscard]] bool are_among_numbers() const;
    /// Throws an error that names the first, if they are.
    void require_none(std::string_view column) const;

private:
    bool is_watching_ = true;
    bool has_measures_ = false; ///< Fractions or signs, which codes lack.
    bool has_initials_ = false; ///< As chromosome X has.
    std::size_t numbers_ = 0;
    std::size_t words_ = 0;
    std::string first_;
    std::uint64_t first_line_ = 0;
};

/// What cells have shown about a convention with two choices, the enumerators 0 and 1.
struct Evidence {
    std::array<bool, 2> only{}; ///< Some cell can be read under this choice alone.
    std::string doubt{};        ///< The first cell that the two choices read differently.
    std::uint64_t doubt_line = 0;

    [[nodiscard]] bool is_settled() const { return only[0] || only[1]; }
    /// The choice that the cells agree on.
    [[nodiscard]] std::optional<std::size_t> verdict() const;
    void see(std::string_view cell, std::uint64_t line, bool first_reads, bool second_reads);
    void add(const Evidence& other);
};

/// What a cell cannot always say for itself.
struct Conventions {
    std::optional<DecimalMark> decimal{};
    std::optional<DateOrder> order{};
    TimeRules times{};

    static Conventions from(const ReadOptions& options);
};

/// Gathers what a column's cells, or a whole file's, show about the conventions.
struct Witness {
    Evidence decimal{};
    Evidence order{};

    void see_number(std::string_view cell, std::uint64_t line);
    void see_moment(std::string_view cell, std::uint64_t line);

    /// What this column follows: by its own cells, or else by the whole file's. Where that leaves a
    /// cell in doubt, throws an error that names it and the option that settles it.
    [[nodiscard]] DecimalMark decide_decimal(const Witness& file, char separator,
                                             std::string_view column) const;
    [[nodiscard]] DateOrder decide_order(const Witness& file, std::string_view column) const;
};

/// For a cell that is another number with each decimal mark.
[[noreturn]] void refuse_mark(std::uint64_t line, std::string_view column, std::string_view cell);
/// "line 3, column 'x': 'abc' is not `expected`".
std::string wrong_cell(std::uint64_t line, std::string_view column, std::string_view cell,
                       std::string_view expected);
/// The error for a cell that must be an exact integer, and is `Number::spoiled`.
std::string spoiled_cell(std::uint64_t line, std::string_view column, std::string_view cell);
/// "an integer", "a date such as 2024-01-31" and so on.
std::string describe_type(ColumnType type);

} // namespace texeldb::datasets
