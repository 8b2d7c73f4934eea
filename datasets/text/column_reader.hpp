#pragma once

#include "text/cells.hpp"
#include "text/string_coder.hpp"

namespace texeldb::datasets {

/// What the options say about a column of text.
struct ColumnPlan {
    enum class Use : std::uint8_t {
        value,   ///< Of any type.
        key,     ///< Never a float; NA is a key like any other.
        bound,   ///< Of a range, or the as-of column: numbers or times.
        axis,    ///< Numbers or times too.
        channel, ///< Numbers.
    };

    std::string name{};
    Use use = Use::value;
    std::optional<ColumnType> type{};
    bool hex = false;
    Names missing{};
    bool has_text_cells = false; ///< A sheet says so of them all, so digits in them are codes.

    /// From the right-hand side of `--type COL=TYPE`.
    void set_type(std::string_view word);
};

/// Reads a column in the narrowest way that suits all its cells. It goes by the cells so far, and
/// if a later one proves that wrong, asks for another pass.
class ColumnReader {
public:
    ColumnReader(ColumnPlan plan, Conventions given);

    void add(std::string_view cell, std::uint64_t line);
    /// Ends a pass, in the light of what the file's other columns showed. False if another is due.
    bool settle(const Witness& file, char separator);
    /// Forgets the values, but not what was learnt of the type.
    void restart();
    /// Forgets the values, and goes on with the same pass.
    void drop_values();
    void reserve(std::size_t rows);

    [[nodiscard]] const Witness& witness() const { return witness_; }
    /// By the cells so far.
    [[nodiscard]] ColumnType type() const { return plan_.type.value_or(reading().type); }
    [[nodiscard]] bool has_values() const { return !first_value_.empty(); }
    /// Whether it is text because of an address or a telephone number, which compare as numbers.
    [[nodiscard]] bool holds_addresses() const { return holds_addresses_; }
    /// Of its numbers; empty if they have none.
    [[nodiscard]] std::string_view unit() const { return scale_.unit(); }
    /// Whether, so far, it is text only because of a few words among its numbers.
    [[nodiscard]] bool has_strays() const { return strays_.are_among_numbers(); }
    /// For a column that must meet integers exactly: throws if a float has spoiled a cell.
    void require_unspoiled() const;
    /// Whether no later cell can change how those so far are read.
    [[nodiscard]] bool is_certain() const;
    /// What the user should know about how the cells were read.
    void explain(Notes& notes) const;
    /// The values since the last call. Numbers come at full width: int64, uint64 or float64.
    Column take_values();

private:
    /// One way to read the cells.
    struct Reading {
        Type type = Type::string;
        DecimalMark decimal = DecimalMark::point;
        DateOrder order = DateOrder::dmy;
        /// After 9007199254740993.0, integers may have points, and failing that floats may round.
        bool is_second_try = false;
    };

    void list_readings();
    void reconsider(std::string_view cell, std::uint64_t line);
    bool store(std::string_view cell, std::uint64_t line);
    [[nodiscard]] bool may_be_id(const Number& number, std::string_view cell) const;
    bool store_number(std::string_view cell, std::uint64_t line);
    bool store_float(const Number& number, std::string_view cell, std::uint64_t line);
    /// Learns what a number that is more than digits shows about the column.
    void observe(const Number& number, std::string_view cell, std::uint64_t line);
    bool store_vector(std::string_view cell, std::uint64_t line);
    bool store_128_bits(std::string_view cell);
    bool store_moment(std::string_view cell, std::uint64_t line);
    void store_text(std::string_view cell, std::uint64_t line);
    void store_null();
    [[nodiscard]] bool watches_strays() const;
    void check_numbers() const;
    [[noreturn]] void refuse(std::string_view cell, std::uint64_t line) const;
    void explain_text(Notes& notes) const;
    [[nodiscard]] bool is_mostly_values() const;
    Column make_column();

    [[nodiscard]] const Reading& reading() const { return readings_[current_]; }
    [[nodiscard]] std::uint32_t length() const { return plan_.type ? plan_.type->length : 1; }

    ColumnPlan plan_;
    Conventions given_;
    bool infers_ = true; ///< Whether the column may still turn out to be text.
    std::vector<Reading> readings_;
    std::size_t current_ = 0;
    Witness witness_;
    std::string first_value_;
    bool has_addresses_ = false; ///< Then no dot in the column marks thousands.
    bool has_telephones_ = false;
    bool has_short_plus_ = false;
    bool has_full_telephones_ = false; ///< So long that +112 beside them is one too.
    bool has_signs_ = false;           ///< Such as no telephone number has.
    bool has_digits_ = false;          ///< Some cell is a long integer, written out in full.
    bool holds_addresses_ = false;
    ColumnScale scale_;
    Strays strays_;

    std::vector<std::uint64_t> words_;
    StringCoder strings_;
    std::vector<std::uint8_t> nulls_; ///< Up to the last null.
    std::size_t rows_ = 0;
    bool stale_ = false;

    std::size_t null_words_ = 0;
    std::string spoiled_;      ///< The error for the first cell that may have lost digits.
    std::string first_misfit_; ///< Why the column is text, and where.
};

/// Reads the same cells into `reader` until it has settled.
Column read_cells(ColumnReader reader, const Names& cells, std::uint64_t line, const Witness& file,
                  char separator);

} // namespace texeldb::datasets
