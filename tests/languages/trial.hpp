#pragma once

#include "engine/samples.hpp"

namespace texeldb::test {

using Words = std::vector<std::uint64_t>;

/// Calls of a pack's accessors, written so that every language can compile them, with the answers
/// that the host gives.
///
/// Work-item `item` makes each call with its own query. The code reads its Kth number with `GET(K)`
/// and gives one with `PUT(K, x)`, and both lie at `K * items + item` in their arrays.
class Trial {
public:
    static constexpr std::size_t items = 96;

    explicit Trial(Pack pack);

    /// `T_at`, `T_at_unchecked`, `T_COLUMN` and `T_ROWS`, for rows in and out of range.
    void read(const std::string& table);
    /// `T_find`. Here and below, a column of queries is repeated to fill the work-items.
    void find(const std::string& table, const std::vector<Column>& queries);
    /// `T_find_backward`, `T_find_forward` and `T_find_nearest`.
    void seek(const std::string& table, const std::vector<Column>& queries, bool exact);
    /// `T_interpolate` and `T_gradient`.
    void interpolate(const std::string& table, const std::vector<Column>& queries);
    /// `T_interpolate_at` and `T_gradient_at`, at `T_locate` and at `T_locate_near` another item.
    void interpolate_at(const std::string& table, const std::vector<Column>& queries);
    void invert(const std::string& table, const Inverse& inverse,
                const std::vector<Column>& queries);

    [[nodiscard]] const Pack& pack() const { return pack_; }
    [[nodiscard]] const std::string& code() const { return code_; }
    [[nodiscard]] const Words& input() const { return input_; }
    [[nodiscard]] std::size_t output_size() const { return expected_.size() * items; }

    /// Fails the test for each expression that gave a wrong answer.
    void check(const Words& output) const;

private:
    struct Expected {
        std::string label;
        Words bits;
        Type real = Type::uint64; ///< A float type, if the bits need only be close.
        double tolerance = 0;
    };

    Result ask(const std::string& table, const std::vector<Column>& queries,
               const LookupOptions& options) const;
    std::string arguments(const Table& table, const std::vector<Column>& queries);
    void open(const std::string& type, const std::string& call);
    void expect(const std::string& expression, Expected expected);
    void expect_flag(const std::string& expression, const std::function<bool(std::size_t)>& flag);
    void expect_column(const std::string& expression, const Column& column, double tolerance = 0);
    void expect_slope(const std::string& expression, const Column& value, const Column& slope,
                      double tolerance);
    void expect_sample(const Table& grid, const std::string& call, bool gradient,
                       const Result& result);
    void expect_row(const Result& result);

    Pack pack_;
    Database host_;
    std::string code_;
    std::string call_;
    Words input_;
    std::vector<Expected> expected_;
};

} // namespace texeldb::test
