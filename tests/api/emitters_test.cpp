#include <cmath>

#include "support/particles.h"

namespace heddle {
namespace {

using support::dt, support::near;

class Emitters : public support::ParticlesTest {
protected:
    struct Born {
        float3 start, velocity;
    };

    /// One burst, traced back to where each began.
    std::vector<Born> burst(Emitter emitter) {
        emitter.count = 4000;
        emitter.bursts = {{0, 4000}};
        const auto page = engine->add_particles(weightless(emitter)).pages().at(0);
        run(1);
        const std::vector<float4> p = page.positions.read(), v = page.velocities.read();
        std::vector<Born> born;
        for (std::size_t i = 0; i < p.size(); ++i) born.push_back({xyz(p[i] - v[i] * (p[i].w / v[i].w)), xyz(v[i])});
        return born;
    }

    template <class Holds>
    static double share(const std::vector<Born>& born, Holds holds) {
        return static_cast<double>(std::count_if(born.begin(), born.end(), holds)) / static_cast<double>(born.size());
    }
};
ON_BOTH_BACKENDS(Emitters);

TEST_P(Emitters, EachBurstLeavesFromWhereItWasAskedFor) {
    const Particles sparks =
        engine->add_particles(weightless({.count = 300, .speed = {0, 0}, .rate = 0, .bursts = {{1.5F * dt, 100}}}));
    run(1);
    for (const float x : {10.0F, 20.0F}) {
        sparks.options().emitters[0].position = {x, 0, 0};
        sparks.burst(0, 100);
    }
    sparks.options().emitters[0].position = {30, 0, 0};
    run(1);
    const std::vector<float4> points = sparks.pages()[0].positions.read();
    for (const float x : {10.0F, 20.0F, 30.0F})
        EXPECT_EQ(std::ranges::count_if(points, [&](float4 p) { return p.w < 1 && p.x == x; }), 100) << x;
}

TEST_P(Emitters, ASpentSystemSleepsUntilItsNextBurst) {
    const Particles sparks =
        engine->add_particles(weightless({.count = 100, .life_seconds = {0.1F, 0.2F}, .bursts = {{0, 100}, {1, 40}}}));
    const auto launches_in = [&](int frames) {
        engine->clear_timings();
        run(frames);
        engine->finish();
        std::size_t count = 0;
        for (const Timing& timing : engine->timings()) count += timing.kind() == TimingKind::kernel ? timing.size() : 0;
        return count;
    };
    EXPECT_GT(launches_in(20), 0U);
    EXPECT_EQ(launches_in(30), 0U);
    EXPECT_GT(launches_in(40), 0U);
    EXPECT_EQ(launches_in(30), 0U);
    sparks.burst(0, 70);
    run(1);
    EXPECT_EQ(alive(sparks.pages()[0].positions), 70);
}

TEST_P(Emitters, FillTheirShapesEvenly) {
    const float3 at{10, 20, 30}, axis = normalize(float3{1, 0, -2});
    const auto point = burst({.position = at, .direction = axis * 7, .spread_radians = 0.2F, .speed = {2, 3}});
    EXPECT_EQ(share(point,
                    [&](Born b) {
                        return length(b.start - at) < 1e-4F && dot(normalize(b.velocity), axis) > std::cos(0.201F);
                    }),
              1);
    EXPECT_NEAR(share(point, [&](Born b) { return dot(normalize(b.velocity), axis) > std::cos(0.1F); }), 0.25, 0.03);
    EXPECT_NEAR(share(point, [&](Born b) { return length(b.velocity) < 2.3F; }), 0.3, 0.03);

    const auto ball = burst({.shape = EmitterShape::sphere, .position = at, .spread_radians = 0, .radius = 2});
    EXPECT_EQ(share(ball,
                    [&](Born b) {
                        return length(b.start - at) < 2.001F &&
                               dot(normalize(b.start - at), normalize(b.velocity)) > 0.999F;
                    }),
              1);
    EXPECT_NEAR(share(ball, [&](Born b) { return length(b.start - at) < 1; }), 0.125, 0.02);

    const auto box = burst({.shape = EmitterShape::box, .half_size = {1, 2, 0}});
    EXPECT_EQ(share(box,
                    [](Born b) {
                        return std::abs(b.start.x) < 1.001F && std::abs(b.start.y) < 2.001F &&
                               std::abs(b.start.z) < 1e-4F;
                    }),
              1);
    EXPECT_NEAR(share(box, [](Born b) { return b.start.x > 0 && b.start.y > 1; }), 0.125, 0.02);

    const auto cone = burst({.shape = EmitterShape::cone, .direction = axis, .spread_radians = 0.6F, .radius = 2});
    EXPECT_EQ(share(cone,
                    [&](Born b) {
                        return std::abs(dot(b.start, axis)) < 1e-4F &&
                               length(normalize(b.velocity) - axis * std::cos(0.3F * length(b.start)) -
                                      normalize(b.start) * std::sin(0.3F * length(b.start))) < 1e-3F;
                    }),
              1);
    EXPECT_NEAR(share(cone, [](Born b) { return length(b.start) < 1; }), 0.25, 0.03);
}

TEST_P(Emitters, LeaveASurfaceByAreaAndAlongItsNormals) {
    Part large = support::square();
    large.transform = make_transform({0, 0, -5}, {0, 0, 0, 1}, {-3, 1, 1});
    engine->add_instances(engine->make_model({support::square()}), 0);
    const Instances copies = engine->add_instances(engine->make_model({support::square(), large}), 2);
    copies.transforms().write(
        std::vector{identity_transform(), make_transform({100, 0, 0}, rotation_about({0, 1, 0}, pi))});
    const auto born = burst({.shape = EmitterShape::surface, .spread_radians = 0, .surface = copies, .speed = {1, 1}});
    EXPECT_EQ(share(born,
                    [](Born b) {
                        return length(b.velocity - float3{0, 0, b.start.x > 50 ? -1.F : 1.F}) < 0.01F;
                    }),
              1);
    EXPECT_NEAR(share(born, [](Born b) { return b.start.x > 50; }), 0.5, 0.04);
    EXPECT_NEAR(share(born, [](Born b) { return std::abs(std::abs(b.start.z) - 5) < 1e-3F; }), 0.75, 0.04);
    EXPECT_NEAR(share(born, [](Born b) { return b.start.y > 0.5F; }), 0.25, 0.04);

    engine->clear_scene();
    EXPECT_REFUSED(engine->add_particles({.emitters = {{.shape = EmitterShape::surface, .surface = copies}}}),
                   "not part of");
}

TEST_P(Emitters, FollowAnAnimatedSurfaceThatIsOutOfView) {
    const Instances deer = engine->add_instances(engine->load_model("builtin:creature.glb"));
    deer.playback().write(std::vector{Playback{2, 0.15F, 0, 1}});
    engine->camera().target = {0, 3, 99};
    auto born = burst({.shape = EmitterShape::surface, .surface = deer});
    engine->finish();
    ASSERT_EQ(engine->counts().skinned_vertices, 0U);
    born.resize(150);
    engine->set_culling(Culling::none);
    const auto share_on_the_mesh = [&] {
        run(1);
        const Mesh mesh = engine->drawn_triangles();
        return share(born, [&](Born b) {
            for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
                const float3 p = mesh.positions[mesh.indices[i]] - b.start;
                if (dot(p, p) > 0.1F) continue;
                const float3 q = mesh.positions[mesh.indices[i + 1]] - b.start,
                             r = mesh.positions[mesh.indices[i + 2]] - b.start;
                if (length(cross(p, q)) + length(cross(q, r)) + length(cross(r, p)) <
                    1.002F * length(cross(q - p, r - p)))
                    return true;
            }
            return false;
        });
    };
    EXPECT_GT(share_on_the_mesh(), 0.98);
    deer.playback().write(std::vector{Playback{-1, 0, 0, 1}});
    EXPECT_LT(share_on_the_mesh(), 0.3);
}

TEST_P(Emitters, KeepToTheirRatesAndBursts) {
    const Emitter steady{.count = 500, .life_seconds = {1, 1}, .rate = 45};
    const Particles particles = engine->add_particles(
        {.emitters = {steady, {.count = 500, .life_seconds = {9, 9}, .bursts = {{0.26F, 100}, {0.11F, 7, 0.5F}}}}});
    const Buffer<float4> first = particles.pages()[0].positions.part(0, 500),
                         second = particles.pages()[0].positions.part(500, 500);
    run(12);
    EXPECT_EQ(std::pair(alive(first), alive(second)), std::pair(9L, 7L));
    run(108);
    EXPECT_NEAR(alive(first), 45, 1);
    EXPECT_EQ(alive(second), 128);
    particles.burst(1, 50);
    particles.options().emitters[0].rate = 0;
    run(62);
    EXPECT_EQ(std::pair(alive(first), alive(second)), std::pair(0L, 192L));
}

TEST_P(Emitters, ReplaceTheOldestOverCapacity) {
    const Particles particles =
        engine->add_particles({.emitters = {{.count = 33, .life_seconds = {10, 10}, .rate = 600}}});
    run(50);
    for (const float4& p : particles.pages()[0].positions.read()) ASSERT_TRUE(p.w >= 0 && p.w * 10 <= 4.01F * dt);
    particles.burst(0, std::size_t{1} << 60U);
    run(1);
    for (const float4& p : particles.pages()[0].positions.read()) ASSERT_LE(p.w * 10, 1.01F * dt);
}

TEST_P(Emitters, RelaunchAtOnceAndLeaveATrailWhenMoved) {
    const Particles particles =
        engine->add_particles(weightless({.count = 5000, .speed = {0, 0}, .life_seconds = {1, 2}}));
    const Particles::Page& page = particles.pages()[0];
    run(1);
    EXPECT_EQ(alive(page.positions), 5000);
    std::vector<float4> expired(5000, {0, 9, 0, 0.9999F});
    expired[7].w = NAN;
    page.positions.write(expired);
    particles.options().emitters[0].position = {10, 0, 0};
    run(1);
    const std::vector<float4> p = page.positions.read(), v = page.velocities.read();
    for (std::size_t i = 0; i < p.size(); ++i) {
        ASSERT_TRUE(v[i].w >= 0.5F && v[i].w <= 1);
        ASSERT_TRUE(near(xyz(p[i]), {10 - 10 * p[i].w / v[i].w / dt, 0, 0}, 1e-3F));
    }
    EXPECT_NEAR(std::count_if(p.begin(), p.end(), [](float4 at) { return at.x < 2; }), 1000, 100);
}

TEST_P(Emitters, FillInOverALifeUnlessWarmedUp) {
    ParticlesOptions options{.emitters = {{.count = 600, .life_seconds = {1, 1}}}, .colliders = {{}}};
    const Particles cold = engine->add_particles(options);
    options.warm_up_seconds = 1;
    const Particles warm = engine->add_particles(options);
    options.emitters[0].rate = 0;
    const Particles waiting = engine->add_particles(options);
    waiting.burst(0, 9);
    run(15);
    EXPECT_EQ(alive(waiting.pages()[0].positions), 9);
    EXPECT_NEAR(alive(cold.pages()[0].positions), 150, 1);
    EXPECT_EQ(alive(warm.pages()[0].positions), 600);
}

TEST_P(Emitters, RepeatExactlyAfterARestart) {
    const ParticlesOptions options{
        .emitters = {{.count = 3000, .life_seconds = {0.1F, 0.2F}}, {.count = 100, .rate = 333}}};
    const Particles particles = engine->add_particles(options), twin = engine->add_particles(options);
    const auto after = [&](int frames, const Particles& which) {
        run(frames);
        const std::vector<float4> p = which.pages()[0].positions.read();
        return std::string(reinterpret_cast<const char*>(p.data()), p.size() * sizeof(float4));
    };
    const std::string first = after(30, particles);
    EXPECT_TRUE(after(0, twin) != first);
    EXPECT_TRUE(after(1, particles) != first);
    engine->restart();
    EXPECT_TRUE(after(30, particles) == first);
    engine->set_paused(true);
    EXPECT_TRUE(after(3, particles) == first);
}

}  // namespace
}  // namespace heddle
