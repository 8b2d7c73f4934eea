#pragma once

#include <cmath>
#include <cstring>
#include <functional>

/// The handwritten accessors of kernels/, compiled for the host, so that the two follow one set of
/// rules. What a generated accessor has as constants is here in variables.
namespace texeldb::detail::dialect {

using std::exp, std::fabs, std::fma, std::fmin, std::fmod, std::log, std::log1p, std::log2;

/// methods.in defines these for float and double.
template <class Real>
struct Lines;
template <class Real, unsigned Axes>
struct Nearest;
template <class Real, unsigned Axes>
struct Linear;
template <class Real, unsigned Axes>
struct Tetrahedral;
template <class Real, unsigned Axes, bool Monotone>
struct Hermite;
template <class Real, unsigned Axes>
struct Spline;
template <class Real, unsigned Axes>
struct ByAxes;
template <class Real, unsigned Axes>
struct Inverter;

// clang-format off
#define TEXELDB_EXACT_FMA // base/mingw/ sees to that.
#include <prelude/cpp.cl>
BEGIN_ACCESSORS
#include <accessors/common.cl>
#include <storage/cpp.cl>
#include <accessors/hash.cl>
#include <float/search.cl>
#include <double/search.cl>
#include <float/real.cl>
#include <double/real.cl>
#include <accessors/address.cl>
#include <accessors/asof.cl>
#include <float/asof_real.cl>
#include <double/asof_real.cl>
#include <float/axis.cl>
#include <double/axis.cl>
#include <accessors/snap.cl>
#include <accessors/fine_axis.cl>

// Unrolled and inlined for every rank, the methods would take minutes to compile.
#undef UNROLL
#define UNROLL
#include <float/methods.in>
#include <double/methods.in>

/// A series of an as-of table, whose times are measured as their type has it.
struct Series {
    std::function<u64(TEXELDB, u32)> series_time;
    std::function<u64(TEXELDB, u32)> series_reach;
    decltype(&texeldb_reaches_integer) texeldb_reaches_measured = texeldb_reaches_integer;
    decltype(&texeldb_behind_wins_integer) texeldb_behind_wins_measured = texeldb_behind_wins_integer;

#include <float/asof_choice.cl>
};
END_ACCESSORS
// clang-format on

#undef AND
#undef INLINE
#undef OR
#undef STRUCT
#undef UNROLL
#undef to_double
#undef to_float

} // namespace texeldb::detail::dialect
