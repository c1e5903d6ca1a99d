#include <cstring>

#include "support/engines.h"

namespace heddle {
namespace {

using Fountains = support::ComputeTest;
ON_BOTH_BACKENDS(Fountains);

TEST_P(Fountains, FollowTheParabolaWithoutDrag) {
    for (const std::size_t size : support::awkward_sizes) {
        engine->clear_scene();
        const Particles particles = engine->add_particles({.count = size, .life_seconds = 8});
        if (size == 0) continue;
        engine->tunables().set("drag", 0);
        engine->step();
        const Particles::Page& page = particles.pages.at(0);
        page.positions.write(std::vector(size, float4{1, 2, 3, 1}));
        page.velocities.write(std::vector(size, float4{4, 5, 6, 2}));
        for (int i = 0; i < 60; ++i) engine->step();
        // Semi-implicit Euler falls g t dt / 2 further than the parabola.
        for (const float4& p : page.positions.read()) {
            ASSERT_TRUE(support::near(xyz(p), {5, 7 - 4.9F - 4.9F * support::dt, 9}, 1e-3F)) << size;
            ASSERT_NEAR(p.w, std::exp(-0.9), 1e-4);
        }
    }
}

TEST_P(Fountains, RelaunchFromTheEmitterWhenExpired) {
    const ParticlesOptions options{
        .count = 5000, .origin = {10, 20, 30}, .radius = 0, .speed = 6, .spread_radians = 0.2F, .life_seconds = 2};
    const Particles::Page page = engine->add_particles(options).pages.at(0);
    engine->step();
    std::vector<float4> velocities(options.count, {0, 0, 0, 0.001F});
    velocities[7].w = NAN;
    page.velocities.write(velocities);
    engine->step();
    for (const float4& p : page.positions.read()) ASSERT_LE(length(xyz(p) - options.origin), 6 * support::dt + 1e-4F);
    for (const float4& v : page.velocities.read()) {
        ASSERT_GE(normalize(xyz(v)).y, std::cos(0.2F) - 1e-5F);
        ASSERT_TRUE(v.w >= 1 && v.w <= 2);
    }
}

TEST_P(Fountains, RepeatExactlyAfterARestart) {
    const Particles::Page page = engine->add_particles({.count = 3000, .life_seconds = 0.2F}).pages.at(0);
    const auto run = [&](int frames) {
        for (int i = 0; i < frames; ++i) engine->step();
        const std::vector<float4> p = page.positions.read();
        return std::string(reinterpret_cast<const char*>(p.data()), p.size() * sizeof(float4));
    };
    const std::string first = run(30);
    EXPECT_TRUE(run(1) != first);
    engine->restart();
    EXPECT_TRUE(run(30) == first);
    engine->set_paused(true);
    EXPECT_TRUE(run(3) == first);
}

}  // namespace
}  // namespace heddle
