// A plain conversion from a float to an integer gives what a GPU's cvt.rzi does, however the kernel was built.
#include <cstring>
#include <limits>
#include <type_traits>

#include "support/builtin_table.h"
#include "support/engines.h"
#include "support/private_home.h"

namespace heddle {
namespace {

template <class To, class From>
To gpu_conversion(From x) {
    if constexpr (sizeof(To) < 4) {
        return static_cast<To>(gpu_conversion<std::conditional_t<std::is_signed_v<To>, int, unsigned>>(x));
    } else {
        using Limits = std::numeric_limits<To>;
        if (std::isnan(x)) return sizeof(To) + sizeof(From) == 8 ? 0 : static_cast<To>(1ULL << (8 * sizeof(To) - 1));
        const long double exact = x;
        return exact <= Limits::min() ? Limits::min() : exact >= Limits::max() ? Limits::max() : static_cast<To>(x);
    }
}

/// Checks the two rows that `fill` in conversion_kernels.cu wrote, and moves past them.
template <class To, class From>
void check_rows(const std::vector<From>& in, const long long*& row) {
    std::vector<To> wanted, packed(in.size());
    for (const From x : in) wanted.push_back(gpu_conversion<To>(x));
    std::memcpy(packed.data(), row, in.size() * sizeof(To));
    const std::vector<To> one_by_one(row + in.size(), row + 2 * in.size());
    row += 2 * in.size();
    EXPECT_EQ(packed, wanted) << __PRETTY_FUNCTION__;
    EXPECT_EQ(one_by_one, wanted) << __PRETTY_FUNCTION__;
}

class Conversions : public support::ComputeTest {
protected:
    template <class T>
    Buffer<T> buffer_of(const std::vector<T>& values) {
        auto buffer = engine->make_buffer<T>(values.size());
        buffer.write(values);
        return buffer;
    }

    template <class... To>
    void check_types(const Kernel& kernel) {
        // Vectors of each width, and then single numbers, make up this count.
        constexpr int count = 255;
        std::vector<float> floats;
        std::vector<double> doubles;
        for (const support::builtins::Inputs& each : support::builtins::inputs()) {
            if (floats.size() == count) break;
            floats.push_back(each.floats[0]);
            doubles.push_back(each.doubles[0]);
        }
        const auto given_floats = buffer_of(floats);
        const auto given_doubles = buffer_of(doubles);
        const auto rows = buffer_of(std::vector<long long>(4 * count * sizeof...(To)));
        engine->step([&](Frame& frame) {
            frame.launch(kernel, {{1}, {1}}, frame.span(given_floats), frame.span(given_doubles), count,
                         frame.span(rows));
        });
        const std::vector<long long> results = rows.read();
        const long long* row = results.data();
        ((check_rows<To>(floats, row), check_rows<To>(doubles, row)), ...);
    }

    void check(const KernelOptions& options) {
        check_types<signed char, unsigned char, short, unsigned short, int, unsigned, long long, unsigned long long>(
            engine->load_kernel("conversion_kernels.cu", "convert_all", options));
        const Kernel spellings = engine->load_kernel("conversion_kernels.cu", "spellings", options);
        const auto in = buffer_of<float>({-3, 3e9F, NAN});
        const auto failed_line = buffer_of<int>({0});
        engine->step([&](Frame& frame) {
            frame.launch(spellings, {{1}, {1}}, frame.span(in), frame.span(failed_line));
        });
        EXPECT_EQ(failed_line.read()[0], 0);
    }

    /// Another define makes a live build.
    void check_live(BuildMode mode) {
        engine->live().set_mode(mode);
        check({.defines = {"LIVE"}});
    }

    support::PrivateHome home;
};
ON_BOTH_BACKENDS(Conversions);

TEST_P(Conversions, SaturateInABuiltInKernel) {
    check({});
}

TEST_P(Conversions, SaturateInAFastBuild) {
    check_live(BuildMode::fast);
}

TEST_P(Conversions, SaturateInACheckedBuild) {
    check_live(BuildMode::checked);
}

TEST_P(Conversions, SaturateInADebugBuild) {
    check_live(BuildMode::debug);
}

}  // namespace
}  // namespace heddle
