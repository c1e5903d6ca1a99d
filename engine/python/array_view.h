// A strided array of any number type, as the module's kernels and the host read it.
#pragma once

#include <heddle/vector_math.h>

namespace heddle::python {

/// The first ten are those of heddle::Scalar.
enum class Number : unsigned {
    float32,
    float64,
    int8,
    uint8,
    int16,
    uint16,
    int32,
    uint32,
    int64,
    uint64,
    float16,
    bfloat16
};

HEDDLE_FN constexpr unsigned size_of(Number type) {
    constexpr unsigned sizes[] = {4, 8, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2};
    return sizes[static_cast<unsigned>(type)];
}

/// The engine draws no 16-bit floats, so they are packed as 32-bit ones.
HEDDLE_FN constexpr Number packed_type(Number type) {
    return type >= Number::float16 ? Number::float32 : type;
}

HEDDLE_FN float from_half(unsigned bits) {
    const unsigned exponent = bits >> 10U & 31U, fraction = bits & 1023U;
    const float size = exponent == 31 ? (fraction == 0 ? INFINITY : NAN)
                       : exponent == 0
                           ? static_cast<float>(fraction) * 0x1p-24F
                           : static_cast<float>(fraction + 1024) * static_cast<float>(1U << exponent) * 0x1p-25F;
    return bits >> 15U != 0 ? -size : size;
}

struct ArrayView {
    static constexpr int max_rank = 4;

    const char* first;
    long long strides_bytes[max_rank];
    unsigned shape[max_rank];  ///< Slowest first, after ones for the dimensions that it lacks.
    Number type;

    [[nodiscard]] HEDDLE_FN unsigned count() const { return shape[0] * shape[1] * shape[2] * shape[3]; }

    /// `i` counts in C order.
    [[nodiscard]] HEDDLE_FN const char* address(unsigned i) const {
        const char* at = first;
        for (int k = max_rank - 1; k >= 0; --k) {
            if (i < shape[k]) return at + i * strides_bytes[k];
            at += i % shape[k] * strides_bytes[k];
            i /= shape[k];
        }
        return at;
    }

    template <class T>
    [[nodiscard]] HEDDLE_FN T load(unsigned i) const {
        return *reinterpret_cast<const T*>(address(i));
    }

    [[nodiscard]] HEDDLE_FN double operator[](unsigned i) const {
        // clang-format off
        switch (type) {
            case Number::float32: return load<float>(i);
            case Number::float64: return load<double>(i);
            case Number::int8: return load<signed char>(i);
            case Number::uint8: return load<unsigned char>(i);
            case Number::int16: return load<short>(i);
            case Number::uint16: return load<unsigned short>(i);
            case Number::int32: return load<int>(i);
            case Number::uint32: return load<unsigned>(i);
            case Number::int64: return static_cast<double>(load<long long>(i));
            case Number::uint64: return static_cast<double>(load<unsigned long long>(i));
            case Number::float16: return from_half(load<unsigned short>(i));
            default: break;
        }
        // clang-format on
        const unsigned bits = unsigned{load<unsigned short>(i)} << 16U;
        float value = 0;
        memcpy(&value, &bits, sizeof(value));
        return value;
    }

    /// Copies number `i` into a contiguous array of `packed_type`.
    HEDDLE_FN void pack(unsigned i, void* packed) const {
        const auto copy = [&](auto word) { static_cast<decltype(word)*>(packed)[i] = load<decltype(word)>(i); };
        if (packed_type(type) != type)
            static_cast<float*>(packed)[i] = static_cast<float>((*this)[i]);
        else if (size_of(type) >= 4)
            size_of(type) == 4 ? copy(0U) : copy(0ULL);
        else
            size_of(type) == 2 ? copy(short{}) : copy(char{});
    }
};

/// For each lane, the greatest finite value and the least one negated, as keys that start at zero and only grow.
struct BoundKeys {
    unsigned long long high[3], negated_low[3];
};

}  // namespace heddle::python
