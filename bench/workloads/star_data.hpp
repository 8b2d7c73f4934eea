#pragma once

#include "harness/race.hpp"

#include <map>

namespace texeldb::bench {

/// Sums of quantity × price × rate, by the product's category.
using Revenue = std::map<std::string, double>;

/// A shop's sales, and the tables that they refer to. peer_star.py draws the like.
struct StarData {
    /// Sales from this country do not count.
    static constexpr std::string_view excluded_country = "AA";

    /// products(id, price, currency, category), rates(currency, day, rate) and
    /// networks(first, last, country).
    Pack pack;
    /// product, day, address and quantity.
    std::vector<Column> sales;
    /// In float64, from the rows that each sale was drawn from: it takes no search.
    Revenue revenue;

    /// The statement as an OpenMP loop, over all the sales on a CPU and the first few beside a
    /// card.
    struct Loop {
        std::size_t sales;
        std::function<Revenue()> run;
        Revenue revenue; ///< What it must give.
    } loop;
};

StarData draw_star(const Setup& setup);

} // namespace texeldb::bench
