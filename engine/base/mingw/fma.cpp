// MinGW's own `fma` is often a bit off, and the host's answers rely on it being exact. These take
// its place when linking, and call the one in Windows' own C library.

#ifdef __MINGW32__

#include "base/shared_library.hpp"

namespace {

template <class Real>
Real windows_fma(const char* name, Real a, Real b, Real c) {
    static const auto exact = reinterpret_cast<Real (*)(Real, Real, Real)>(
        texeldb::detail::os::SharedLibrary::load("ucrtbase.dll").value().find(name));
    return exact(a, b, c);
}

} // namespace

extern "C" double fma(double a, double b, double c) { return windows_fma("fma", a, b, c); }
extern "C" float fmaf(float a, float b, float c) { return windows_fma("fmaf", a, b, c); }

#endif
