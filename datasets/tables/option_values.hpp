#pragma once

#include "common/base.hpp"

namespace texeldb::datasets {

struct EdgeOption {
    std::string axis;
    Edge edge = Edge::null;
    double period = 0;
};

struct MethodOption {
    std::string axis; ///< Empty for every axis that has no method of its own.
    Method method = Method::linear;
};

std::vector<MethodOption> parse_method_option(const std::string& text);
EdgeOption parse_edge_option(const std::string& text);
Inverse parse_inverse(const std::string& text);
/// `--tolerance` in the unit of the as-of column.
double tolerance_for(const Column& times, const std::string& option);

/// The columns that the options look rows up by: key, bounds, networks, as-of column and axes.
Names addressing_columns(const ReadOptions& options);

/// Refuses options that contradict each other or make no sense, before any file is read.
void check_options(const ReadOptions& options);

} // namespace texeldb::datasets
