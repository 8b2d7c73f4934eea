#pragma once

#include "base/limits.hpp"
#include "host/texels.hpp"

namespace texeldb::detail {

/// A channel at one point. NaN stands for null.
template <class Real>
struct Blend {
    Real value = 0;
    std::array<Real, limits::axes> gradient{};
};

/// Blends the nodes around a point, whose channel starts `word` words into each node.
template <class Real>
using Blender = std::function<Blend<Real>(const HostTexels& texels,
                                          const typename dialect::Lines<Real>::Span* spans,
                                          std::size_t word, bool in_logs)>;

template <class Real>
Blender<Real> blender_for(const HostTexels& texels);

} // namespace texeldb::detail
