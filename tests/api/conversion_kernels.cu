// Plain conversions from floats to integers, in each way that they can be written and compiled.
#include <heddle/kernel.cuh>

#ifndef __CUDACC__
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wfloat-conversion"
#pragma GCC diagnostic ignored "-Wshadow"
#endif

// Clang saturates by itself, but to the limits of `char` and `short`, and with 0 for every NaN.
#if defined(__clang__) && !defined(__CUDACC__)
#define CONVERT(To, x) (sizeof(To) == 4 && sizeof(x) == 8 ? To(__double2int_rz(x)) : To(x))
#else
#define CONVERT(To, x) x
#endif

template <class To, class From>
__device__ To convert(From x) {
    if constexpr (To(-1) < 0)
        return CONVERT(To, x);
    else
        return static_cast<To>(x);
}

// Fills two rows of `count` long longs. The first is packed with the results of a loop that can be vectorised.
template <class To, class From>
__device__ void fill(const From* __restrict__ in, int count, long long*& row) {
    To* __restrict__ packed = reinterpret_cast<To*>(row);
    for (int i = 0; i < count; ++i) packed[i] = convert<To>(in[i]);
    row += count;
    const volatile From* one_by_one = in;
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): it is a number
    for (int i = 0; i < count; ++i) *row++ = static_cast<long long>(convert<To, From>(one_by_one[i]));
}

template <class... To>
__device__ void fill_each(const float* floats, const double* doubles, int count, long long* row) {
    ((fill<To>(floats, count, row), fill<To>(doubles, count, row)), ...);
}

__global__ void convert_all(const float* floats, const double* doubles, int count, long long* rows) {
    fill_each<signed char, unsigned char, short, unsigned short, int, unsigned, long long, unsigned long long>(
        floats, doubles, count, rows);
}

#define CHECK(...) \
    if (!(__VA_ARGS__)) *failed_line = __LINE__
#define BYTE(x) (unsigned char)(x)
#define SIZE_OF_TEXT(x) sizeof(#x)

typedef unsigned short Word;  // NOLINT(modernize-use-using): casts to such names are tested
using Index = unsigned;

struct Meter {
    unsigned bits : 5;
    __device__ explicit operator unsigned() { return ++bits; }
};

template <class Base>
struct Derived : Base {
    int more;
    __device__ Derived() : Base(1), more(2) {}
};

struct Anchored {
    const Anchored* self = this;
    __device__ explicit Anchored(int /*unused*/) {}
};

template <class To, class From>
concept CastsStatically = requires(From x) {
    static_cast<To>(x);
};

// What looks like a cast here is a product, since this `To` is no type.
__device__ float twice(float To) {  // NOLINT(readability-identifier-naming)
    return (To)*2;
}

__device__ inline void check_spellings(float minus_three, float big, int* failed_line) {
    CHECK(int(big) == 2147483647 && (int)-big == -2147483647 - 1);
    CHECK(unsigned(minus_three) == 0 && unsigned(big) == 3000000000U && unsigned(2 * big) == ~0U);
    CHECK((unsigned int)minus_three == 0 && -(unsigned long long)minus_three == 0 && (size_t)minus_three == 0);
    CHECK(static_cast<unsigned long long>(big * big * big) == ~0ULL && (long long)(big * big * big) == ~0ULL >> 1);
    CHECK(BYTE(minus_three) == 0 && BYTE(-100 * minus_three) == 44 && (short)big == -1);
    CHECK(Word(minus_three) == 0 && (Index)minus_three == 0 && (float)(Index)minus_three == 0);
    // C++ defines these.
    CHECK(unsigned((long long)minus_three) == ~2U && BYTE(int(minus_three)) == 253 && unsigned(minus_three / 4) == 0);
}

// The inputs are -3, 3e9 and NaN.
__global__ void spellings(const float* in, int* failed_line) {
    check_spellings(in[0], in[1], failed_line);
    CHECK(int(in[2]) == 0 && unsigned(in[2]) == 0 && (unsigned long long)in[2] == 1ULL << 63);

    // As constants.
    const float not_a_number = __int_as_float(0x7fc00000);
    float minus_three = -3, big = 3e9F;
    CHECK(int(big) == 2147483647 && unsigned(minus_three) == 0 && unsigned(2 * big) == ~0U);
    CHECK(int(not_a_number) == 0 && (unsigned long long)not_a_number == 1ULL << 63 && BYTE(-100 * minus_three) == 44);

    // All else keeps its meaning.
    static_assert(unsigned(2.5F) == 2 && SIZE_OF_TEXT(unsigned(x)) == 12 && !CastsStatically<size_t, int*>);
    Meter meter{6};
    CHECK(unsigned(meter) == 7 && (unsigned char)meter.bits == 7 && (size_t)in % 4 == 0 && twice(in[0]) == -6);
    const Derived<Anchored> derived;
    CHECK(derived.self == &derived);
}
