// Interpolation in the caller's own arrays, for `texeldb.torch` and `texeldb.jax`.

#include "learn/passes.hpp"

#include "core.hpp"

#include <nanobind/stl/pair.h>

namespace texeldb::python {
namespace {

using detail::CardPasses;
using detail::Pass;
using detail::PassArrays;
using detail::Stencil;

void init_stencil(Stencil* self, bool is_double, const std::string& method,
                  const std::vector<std::string>& edges, std::vector<std::uint32_t> orders,
                  bool fills_with_nan) {
    Stencil stencil{.precision = is_double ? Precision::f64 : Precision::f32,
                    .method = parse_method(method),
                    .orders = std::move(orders),
                    .fills_with_nan = fills_with_nan};
    for (const std::string& edge : edges) {
        stencil.edges.push_back(parse_edge(edge));
    }
    new (self) Stencil(std::move(stencil));
}

/// Python has checked the arrays' shapes, and keeps their memory alive.
void run_pass(const Stencil& stencil, Pass pass, const CardPasses* card, std::uintptr_t stream,
              const std::vector<std::pair<std::uintptr_t, std::uint32_t>>& axes,
              std::uintptr_t values, std::uintptr_t points, std::uintptr_t given,
              std::uintptr_t out, std::size_t point_count, std::size_t channels) {
    PassArrays arrays{.values = handle_at<const void*>(values),
                      .points = handle_at<const void*>(points),
                      .given = handle_at<const void*>(given),
                      .out = handle_at<void*>(out),
                      .point_count = point_count,
                      .channels = channels};
    for (const auto& [nodes, count] : axes) {
        arrays.axes.push_back({handle_at<const void*>(nodes), count});
    }
    if (card != nullptr) {
        card->run(pass, stencil, arrays, handle_at<CUstream_st*>(stream));
    } else {
        detail::run_on_host(pass, stencil, arrays);
    }
}

} // namespace

void bind_passes(nb::module_& module) {
    using namespace nb::literals;
    nb::enum_<Pass>(module, "Pass")
        .value("pull", Pass::pull)
        .value("push", Pass::push)
        .value("slope", Pass::slope);
    nb::class_<CardPasses>(module, "CardPasses").def(nb::init<int>(), WithoutGil());
    nb::class_<Stencil>(module, "Stencil")
        .def("__init__", init_stencil)
        .def("run", run_pass, "kind"_a, "card"_a.none(), "stream"_a, "axes"_a, "values"_a,
             "points"_a, "given"_a, "out"_a, "point_count"_a, "channels"_a, WithoutGil());
}

} // namespace texeldb::python
