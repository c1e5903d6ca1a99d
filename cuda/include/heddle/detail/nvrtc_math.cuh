// <math.h> for NVRTC, which has the functions for floats and for doubles, but not the constants or the other overloads.
#pragma once

#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204
#define HEDDLE_INFINITY __builtin_bit_cast(float, 0x7f800000)
#define HEDDLE_NAN __builtin_bit_cast(float, 0x7fc00000)
#else
// These have no __builtin_bit_cast. Their 0 / 0 has the sign bit set.
namespace heddle::detail {
constexpr float infinity = 1.F / 0.F, not_a_number = -(0.F / 0.F);
}
#define HEDDLE_INFINITY (+::heddle::detail::infinity)
#define HEDDLE_NAN (+::heddle::detail::not_a_number)
#endif

#define INFINITY HEDDLE_INFINITY
#define NAN HEDDLE_NAN
#define HUGE_VALF INFINITY
#define HUGE_VAL static_cast<double>(INFINITY)
#define MAXFLOAT FLT_MAX
#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define FP_ILOGB0 INT_MIN
#define FP_ILOGBNAN INT_MIN

#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define M_Ef 2.71828182845904523536F
#define M_LOG2Ef 1.44269504088896340736F
#define M_LOG10Ef 0.43429448190325182765F
#define M_LN2f 0.69314718055994530942F
#define M_LN10f 2.30258509299404568402F
#define M_PIf 3.14159265358979323846F
#define M_PI_2f 1.57079632679489661923F
#define M_PI_4f 0.78539816339744830962F
#define M_1_PIf 0.31830988618379067154F
#define M_2_PIf 0.63661977236758134308F
#define M_2_SQRTPIf 1.12837916709551257390F
#define M_SQRT2f 1.41421356237309504880F
#define M_SQRT1_2f 0.70710678118654752440F

namespace heddle::detail {

template <class T>
concept Integer = !__is_class(T) && requires(T n) {
    n % 2;
};

/// Arguments that the standard takes as doubles: integers, or numbers of two types.
template <class A, class B>
concept Promoted = !__is_class(A) && !__is_class(B) && requires(A a, B b) {
    a* b;
}
&&(Integer<A> || Integer<B> || sizeof(A) != sizeof(B));

}  // namespace heddle::detail

#define HEDDLE_ONE(name)                     \
    template <heddle::detail::Integer T>     \
    double name(T x) {                       \
        return name(static_cast<double>(x)); \
    }
#define HEDDLE_TWO(name)                                             \
    template <class A, heddle::detail::Promoted<A> B>                \
    double name(A a, B b) {                                          \
        return name(static_cast<double>(a), static_cast<double>(b)); \
    }
HEDDLE_ONE(sin)
HEDDLE_ONE(cos)
HEDDLE_ONE(tan)
HEDDLE_ONE(asin)
HEDDLE_ONE(acos)
HEDDLE_ONE(atan)
HEDDLE_ONE(sinh)
HEDDLE_ONE(cosh)
HEDDLE_ONE(tanh)
HEDDLE_ONE(asinh)
HEDDLE_ONE(acosh)
HEDDLE_ONE(atanh)
HEDDLE_ONE(exp)
HEDDLE_ONE(exp2)
HEDDLE_ONE(expm1)
HEDDLE_ONE(log)
HEDDLE_ONE(log2)
HEDDLE_ONE(log10)
HEDDLE_ONE(log1p)
HEDDLE_ONE(logb)
HEDDLE_ONE(sqrt)
HEDDLE_ONE(cbrt)
HEDDLE_ONE(erf)
HEDDLE_ONE(erfc)
HEDDLE_ONE(tgamma)
HEDDLE_ONE(lgamma)
HEDDLE_ONE(fabs)
HEDDLE_ONE(floor)
HEDDLE_ONE(ceil)
HEDDLE_ONE(round)
HEDDLE_ONE(trunc)
HEDDLE_ONE(rint)
HEDDLE_ONE(nearbyint)
HEDDLE_TWO(atan2)
HEDDLE_TWO(pow)
HEDDLE_TWO(hypot)
HEDDLE_TWO(fmod)
HEDDLE_TWO(remainder)
HEDDLE_TWO(fmin)
HEDDLE_TWO(fmax)
HEDDLE_TWO(fdim)
HEDDLE_TWO(copysign)
HEDDLE_TWO(nextafter)
#undef HEDDLE_TWO
#undef HEDDLE_ONE

namespace std {
using ::cosh, ::coshf, ::tanh, ::tanhf, ::asinh, ::asinhf, ::acosh, ::acoshf, ::atanh, ::atanhf, ::exp, ::expf;
using ::exp2, ::exp2f, ::expm1, ::expm1f, ::log, ::logf, ::log2, ::log2f, ::log10, ::log10f, ::log1p, ::log1pf;
using ::fmodf, ::remainder, ::remainderf, ::fmin, ::fminf, ::fmax, ::fmaxf, ::fdim, ::fdimf, ::copysign, ::copysignf;
using ::lgamma, ::lgammaf, ::fabs, ::fabsf, ::floor, ::floorf, ::ceil, ::ceilf, ::round, ::roundf, ::trunc, ::truncf;
using ::llroundf, ::lrint, ::lrintf, ::llrint, ::llrintf, ::nan, ::nanf, ::abs, ::isnan, ::isinf, ::isfinite;
using ::logb, ::logbf, ::sqrt, ::sqrtf, ::cbrt, ::cbrtf, ::erf, ::erff, ::erfc, ::erfcf, ::tgamma, ::tgammaf;
using ::nextafter, ::nextafterf, ::fma, ::fmaf, ::ldexp, ::ldexpf, ::frexp, ::frexpf, ::modf, ::modff, ::scalbn;
using ::rint, ::rintf, ::nearbyint, ::nearbyintf, ::atan2, ::atan2f, ::pow, ::powf, ::hypot, ::hypotf, ::fmod;
using ::scalbnf, ::scalbln, ::scalblnf, ::remquo, ::remquof, ::ilogb, ::ilogbf, ::lround, ::lroundf, ::llround;
using ::signbit;
using ::sin, ::sinf, ::cos, ::cosf, ::tan, ::tanf, ::asin, ::asinf, ::acos, ::acosf, ::atan, ::atanf, ::sinh, ::sinhf;
}  // namespace std
