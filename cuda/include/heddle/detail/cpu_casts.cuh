// Saturating casts from floats to integers. The engine turns `(T)x` in a kernel file into `(T)(Cast<T>)x`, and `T(x)`
// into `T(Cast<T>(x))`. That reaches what cpu_saturation.cuh cannot: constants, and unsigned types, for which g++ uses
// the signed instructions.
#pragma once

#include <heddle/detail/cpu_conversions.cuh>

namespace heddle::detail {

template <class T, class... Others>
concept OneOf = (__is_same(const T, const Others) || ...);

template <class T>
inline constexpr bool is_object = __is_class(T) || __is_union(T);
template <class T>
inline constexpr bool is_object<T&> = is_object<T>;

template <class From, class To>
concept CastsTo = requires(From&& x) {
    To(static_cast<From&&>(x));
};

/// The result of a cast to the integer type T, as a GPU computes it.
template <class T>
class Saturated {
public:
    /// By value, since no reference can bind to a bit field.
    template <CastsTo<T> From>
    requires(!is_object<From>) [[gnu::always_inline]] constexpr explicit Saturated(From x) {
        // A GPU converts to 32 bits or more, and then drops the bits that T lacks.
        if constexpr (!is_floating<From>)
            value_ = T(x);
        else if constexpr (sizeof(T) >= 4)
            value_ = to_integer<T>(x);
        else if constexpr (is_signed<T>)
            value_ = T(to_integer<int>(x));
        else
            value_ = T(to_integer<unsigned>(x));
    }

    template <CastsTo<T> From>
    requires is_object<From>
    constexpr explicit Saturated(From&& x) : value_(T(static_cast<From&&>(x))) {}

    [[gnu::always_inline]] constexpr explicit operator T() const { return value_; }

private:
    T value_;
};

template <class T>
struct CastFor {
    using Type = T;
};
template <OneOf<char, signed char, unsigned char, short, unsigned short, unsigned, long, unsigned long, long long,
                unsigned long long>
              T>
struct CastFor<T> {
    using Type = Saturated<decltype(T())>;
};

/// For any other type, this is the type itself, and so a cast through it changes nothing.
template <class T>
using Cast = typename CastFor<T>::Type;

}  // namespace heddle::detail
