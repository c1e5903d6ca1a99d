#pragma once

#include <heddle/engine.h>

#include "support/checks.h"
#include "support/gpu.h"

namespace support {

inline constexpr float dt = 1.0F / 60;

/// Sizes around a warp and a block, where indexing goes wrong.
inline constexpr std::array<std::size_t, 8> awkward_sizes{0, 1, 31, 33, 255, 257, 1025, 70001};

inline heddle::EngineOptions options_for(heddle::Mode mode, heddle::Display display) {
    using namespace heddle;
    return {.size = {160, 120},
            .display = display,
            .backend = mode == Mode::host ? Backend::cpu : Backend::cuda,
            .interop = mode == Mode::host   ? Interop::automatic
                       : mode == Mode::copy ? Interop::copy
                                            : Interop::shared,
            .fixed_dt = dt,
            .gl_debug = true,
            .log = [](LogLevel level, std::string_view message) { EXPECT_NE(level, LogLevel::error) << message; },
            .tuning_file = ""};
}

/// Runs a test in each mode that this machine has, and skips the others.
template <heddle::Display display>
class EngineTest : public testing::TestWithParam<heddle::Mode> {
protected:
    void SetUp() override {
        SKIP_UNLESS_MACHINE_HAS(GetParam());
        engine = make_engine();
    }
    void TearDown() override {
        if (engine) {
            EXPECT_EQ(engine->counts().gl_errors, 0U);
        }
        engine.reset();  // Its builds may be writing into a folder that a derived fixture is about to remove.
    }
    static std::unique_ptr<heddle::Engine> make_engine() {
        return std::make_unique<heddle::Engine>(options_for(GetParam(), display));
    }

    std::unique_ptr<heddle::Engine> engine;
};

using ComputeTest = EngineTest<heddle::Display::none>;
using DrawingTest = EngineTest<heddle::Display::headless>;

/// A square of side 2 that faces +z.
inline heddle::Part square(heddle::Material material = {}) {
    return {{.positions = {{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}},
             .uvs = {{0, 1}, {1, 1}, {1, 0}, {0, 0}},
             .indices = {0, 1, 2, 0, 2, 3}},
            std::move(material)};
}

}  // namespace support

#define SKIP_WITHOUT_SIMULATOR(engine)                                                             \
    if (const std::string& obstacle = (engine).profiler().simulator_obstacle(); !obstacle.empty()) \
    GTEST_SKIP() << obstacle

#define ON_BOTH_BACKENDS(Suite)                                                                \
    INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(heddle::Mode::host, heddle::Mode::copy), \
                             [](const auto& mode) { return mode.param == heddle::Mode::host ? "cpu" : "cuda"; })
#define IN_ALL_MODES(Suite)                                                                                          \
    INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(heddle::Mode::host, heddle::Mode::copy, heddle::Mode::shared), \
                             [](const auto& mode) { return heddle::to_string(mode.param); })
