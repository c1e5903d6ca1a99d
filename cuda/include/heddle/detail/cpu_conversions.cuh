// CUDA's conversions between number types, and its reinterpretations of their bits.
#pragma once

#include <heddle/detail/cpu_rounding.cuh>

namespace heddle::detail {

/// Truncates and saturates. NaN gives 0 between types of 32 bits, and otherwise only the top bit, as on the GPU.
template <class To, class From>
constexpr To to_integer(From x) {
    constexpr To for_nan = sizeof(To) == 4 && sizeof(From) == 4 ? 0 : static_cast<To>(1ULL << (8 * sizeof(To) - 1));
    constexpr auto low = static_cast<From>(lowest<To>), past_high = 2 * static_cast<From>(highest<To> / 2 + 1);
    const From raised = x > low ? x : low;
    const To result = x >= past_high ? highest<To> : static_cast<To>(raised);
    return for_nan != lowest<To> && x != x ? for_nan : result;  // NOLINT(misc-redundant-expression)
}

template <class To, int mode, class From>
To to_floating(From x) {
    if constexpr (mode == FE_TONEAREST) return static_cast<To>(x);
    // A long double holds any of the sources exactly, so there is one rounding.
    const auto exact = read_now(static_cast<long double>(x));
    const RoundingScope scope(mode);
    return read_now(static_cast<To>(read_now(exact)));
}

}  // namespace heddle::detail

#define HEDDLE_TO_INTEGER(name, From, To)                \
    HEDDLE_BUILTIN To name##_rn(From x) {                \
        return heddle::detail::to_integer<To>(rint(x));  \
    }                                                    \
    HEDDLE_BUILTIN To name##_rz(From x) {                \
        return heddle::detail::to_integer<To>(x);        \
    }                                                    \
    HEDDLE_BUILTIN To name##_ru(From x) {                \
        return heddle::detail::to_integer<To>(ceil(x));  \
    }                                                    \
    HEDDLE_BUILTIN To name##_rd(From x) {                \
        return heddle::detail::to_integer<To>(floor(x)); \
    }
#define HEDDLE_TO_FLOATING(name, From, To)                        \
    HEDDLE_BUILTIN To name##_rn(From x) {                         \
        return heddle::detail::to_floating<To, FE_TONEAREST>(x);  \
    }                                                             \
    HEDDLE_BUILTIN To name##_rz(From x) {                         \
        return heddle::detail::to_floating<To, FE_TOWARDZERO>(x); \
    }                                                             \
    HEDDLE_BUILTIN To name##_ru(From x) {                         \
        return heddle::detail::to_floating<To, FE_UPWARD>(x);     \
    }                                                             \
    HEDDLE_BUILTIN To name##_rd(From x) {                         \
        return heddle::detail::to_floating<To, FE_DOWNWARD>(x);   \
    }
#define HEDDLE_REINTERPRET(name, From, To) \
    HEDDLE_BUILTIN To name(From x) {       \
        return __builtin_bit_cast(To, x);  \
    }

// NOLINTBEGIN(readability-identifier-naming): these names are CUDA's
HEDDLE_TO_INTEGER(__float2int, float, int)
HEDDLE_TO_INTEGER(__float2uint, float, unsigned)
HEDDLE_TO_INTEGER(__float2ll, float, long long)
HEDDLE_TO_INTEGER(__float2ull, float, unsigned long long)
HEDDLE_TO_INTEGER(__double2int, double, int)
HEDDLE_TO_INTEGER(__double2uint, double, unsigned)
HEDDLE_TO_INTEGER(__double2ll, double, long long)
HEDDLE_TO_INTEGER(__double2ull, double, unsigned long long)

HEDDLE_TO_FLOATING(__int2float, int, float)
HEDDLE_TO_FLOATING(__uint2float, unsigned, float)
HEDDLE_TO_FLOATING(__ll2float, long long, float)
HEDDLE_TO_FLOATING(__ull2float, unsigned long long, float)
HEDDLE_TO_FLOATING(__double2float, double, float)
HEDDLE_TO_FLOATING(__ll2double, long long, double)
HEDDLE_TO_FLOATING(__ull2double, unsigned long long, double)
HEDDLE_BUILTIN double __int2double_rn(int x) {
    return x;
}
HEDDLE_BUILTIN double __uint2double_rn(unsigned x) {
    return x;
}

HEDDLE_REINTERPRET(__float_as_int, float, int)
HEDDLE_REINTERPRET(__float_as_uint, float, unsigned)
HEDDLE_REINTERPRET(__int_as_float, int, float)
HEDDLE_REINTERPRET(__uint_as_float, unsigned, float)
HEDDLE_REINTERPRET(__double_as_longlong, double, long long)
HEDDLE_REINTERPRET(__longlong_as_double, long long, double)

HEDDLE_BUILTIN int __double2hiint(double x) {
    return static_cast<int>(__double_as_longlong(x) >> 32);
}
HEDDLE_BUILTIN int __double2loint(double x) {
    return static_cast<int>(__double_as_longlong(x));
}
HEDDLE_BUILTIN double __hiloint2double(int high, int low) {
    return __longlong_as_double(static_cast<long long>(high) << 32 | static_cast<unsigned>(low));
}
// NOLINTEND(readability-identifier-naming)

#undef HEDDLE_REINTERPRET
#undef HEDDLE_TO_FLOATING
#undef HEDDLE_TO_INTEGER
