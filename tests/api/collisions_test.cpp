#include <cmath>

#include "support/particles.h"

namespace heddle {
namespace {

class Collisions : public support::ParticlesTest {
protected:
    /// Fires particles along +x for a second, and counts the living ones that are ever past x.
    std::ptrdiff_t count_past(float x, ParticlesOptions options, float2 speed = {4, 12}) {
        options.gravity = {};
        options.emitters.resize(std::max<std::size_t>(options.emitters.size(), 1), {.count = 2000});
        options.emitters[0].direction = {1, 0, 0};
        options.emitters[0].spread_radians = 0.1F;
        options.emitters[0].speed = speed;
        const Particles::Page page = engine->add_particles(options).pages().at(0);
        std::ptrdiff_t past = 0;
        for (int frame = 0; frame < 60; ++frame) {
            run(1);
            past += std::ranges::count_if(page.positions.read(), [&](float4 p) { return p.w < 1 && p.x > x; });
        }
        EXPECT_GT(alive(page.positions), 100);
        return past;
    }

    static Collider wall(float x) {
        return {.shape = Collider::Shape::box, .position = {x, 0, 0}, .half_size = {0.025F, 50, 50}};
    }
};
ON_BOTH_BACKENDS(Collisions);

TEST_P(Collisions, NothingPassesThroughAThinWall) {
    EXPECT_GT(count_past(2, {.colliders = {wall(-2)}}), 1000);
    EXPECT_EQ(count_past(2, {.colliders = {wall(2)}}), 0);
    EXPECT_EQ(count_past(2, {.colliders = {wall(2)}}, {500, 1000}), 0);
}

TEST_P(Collisions, AWallHoldsParticlesInTheStepOfTheirBirth) {
    for (const std::optional<float> rate : {std::optional<float>(), std::optional(1000.0F)}) {
        const Emitter emitter{.count = 2000, .rate = rate};
        EXPECT_EQ(count_past(0.06F, {.emitters = {emitter}, .colliders = {wall(0.06F)}}), 0);
        // One just behind the emitter is not in the way.
        const auto past_zero = count_past(0, {.emitters = {emitter}, .colliders = {wall(-0.06F)}});
        EXPECT_NEAR(past_zero, count_past(0, {.emitters = {emitter}, .colliders = {wall(-9)}}), 0.03 * past_zero);
    }
}

TEST_P(Collisions, TheFirstSurfaceOnTheWayIsTheOneThatCounts) {
    Collider deadly = wall(1.2F);
    deadly.kills = true;
    const auto page = place({.gravity = {}, .drag = 0, .colliders = {deadly, wall(1)}}, {{0, 0, 0}}, {72, 0, 0});
    run(1);
    EXPECT_TRUE(support::near(xyz(page.positions.read()[0]), {0.975F, 0, 0}));
    EXPECT_NEAR(page.velocities.read()[0].x, -0.4F * 72, 1e-3);
    EXPECT_EQ(alive(page.positions), 1);
}

TEST_P(Collisions, SmallSpheresAndSharpRidgesAreSweptToo) {
    const Collider ball{.shape = Collider::Shape::sphere, .position = {1, 0, 0}, .radius = 0.05F};
    const auto page = place({.gravity = {}, .drag = 0, .colliders = {ball}}, {{0, 0, 0}, {0, 0.06F, 0}}, {120, 0, 0});
    run(1);
    EXPECT_TRUE(support::near(xyz(page.positions.read()[0]), {0.95F, 0, 0}));
    EXPECT_TRUE(support::near(xyz(page.positions.read()[1]), {2, 0.06F, 0}));

    std::vector<float> heights(2 * 41, -1);
    heights[30] = heights[41 + 30] = 50;
    ParticlesOptions options{.colliders = {{.shape = Collider::Shape::height_field, .half_size = {2, 0, 2}}},
                             .heights = engine->make_buffer<float>(heights.size()),
                             .height_columns = 41};
    options.heights.write(heights);
    EXPECT_EQ(count_past(1, options, {20, 40}), 0);
}

}  // namespace
}  // namespace heddle
