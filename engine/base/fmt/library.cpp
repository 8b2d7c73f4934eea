// The compiled part of {fmt}, so that no program needs its library. With FMT_HEADER_ONLY every unit
// would compile this, which doubles the time of a build. So only this one does, and not inline.

#define FMT_HEADER_ONLY
#define FMT_FORMAT_INL_H_
#include <fmt/format.h>

#undef FMT_FORMAT_INL_H_
#undef FMT_FUNC
#define FMT_FUNC
#include <fmt/format-inl.h>
