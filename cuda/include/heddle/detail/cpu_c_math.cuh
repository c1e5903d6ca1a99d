// <math.h> for a kernel file on the CPU.
#pragma once

// libstdc++'s special functions, such as std::riemann_zeta, instantiate templates in every build, even one that has a
// precompiled header. NVRTC lacks them too, so a live build leaves them out, and keeps what they include.
#if defined(HEDDLE_LIVE_BUILD) && __has_include(<bits/specfun.h>)
#define _GLIBCXX_BITS_SPECFUN_H 1
#include <bits/stl_algobase.h>

#include <limits>
#include <type_traits>
#endif

#include <cmath>

// libstdc++'s <math.h> makes std::lerp global. It is not on the GPU, and many kernel files define their own.
namespace std {
struct HeddleNoLerp;
}
#define lerp HeddleNoLerp
#include <math.h>
#undef lerp
