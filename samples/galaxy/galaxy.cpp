// Two spiral galaxies pass, draw tails out of each other, and merge. Every star pulls on every other.
#include "bodies.h"
#include "fixed_steps.h"
#include "samples.h"

namespace samples {
namespace {

constexpr float softening = 0.35F, disc_scale = 1.5F;
/// Of a galaxy's mass. The rest is one body at its centre, which stands for its bulge and halo.
constexpr float disc_share = 0.22F;

struct Galaxy {
    float mass;
    float3 centre, velocity;
    float4 tilt;
};

struct Stars {
    std::vector<float4> places, velocities;
};

/// Stars thin out exponentially from the centre, and start on circular orbits, with a little scatter.
void add_galaxy(Stars& stars, const Galaxy& galaxy, std::size_t count, Random& random) {
    if (count == 0) return;
    const Transform tilt = make_transform({}, galaxy.tilt);
    stars.places.push_back(with_w(galaxy.centre, galaxy.mass * (1 - disc_share)));
    stars.velocities.push_back(with_w(galaxy.velocity, 0));
    for (std::size_t i = 1; i < count; ++i) {
        const float out = std::min(-std::log((1 - random.uniform()) * (1 - random.uniform())), random.uniform(4, 6));
        const float radius = out * disc_scale, angle = random.uniform(0, 2 * pi);
        const float mass_within = galaxy.mass * (1 - disc_share * (1 + out) * std::exp(-out));
        const float speed = radius * std::sqrt(mass_within / std::pow(radius * radius + softening * softening, 1.5F));
        const float3 outwards{std::cos(angle), 0, std::sin(angle)},
            scatter{random.normal(), random.normal(), random.normal()};
        const float3 place = outwards * radius + float3{0, 0.03F * radius * random.normal(), 0};
        const float3 velocity = (float3{outwards.z, 0, -outwards.x} + scatter * 0.025F) * speed;
        stars.places.push_back(with_w(galaxy.centre + transform_direction(tilt, place),
                                      galaxy.mass * disc_share / static_cast<float>(count - 1)));
        // Old yellow stars are in the middle and young blue ones further out, with a few pink clouds among those.
        stars.velocities.push_back(
            with_w(galaxy.velocity + transform_direction(tilt, velocity),
                   random.uniform() < 0.03F ? 1 : clamp(out / 4 + 0.1F * random.normal(), 0.0F, 0.75F)));
    }
}

Stars make_stars(std::size_t count, unsigned seed) {
    Random random(seed);
    Stars stars;
    const std::size_t smaller = count / 3;
    add_galaxy(stars, {100, {-5, 0, -1.5F}, {-0.1F, 0, 0.9F}, rotation_about({1, 0, 0}, 0.1F)}, count - smaller,
               random);
    add_galaxy(stars, {50, {10, 0, 3}, {0.2F, 0, -1.8F}, rotation_about({0.8F, 0, 0.6F}, 0.6F)}, smaller, random);
    return stars;
}

}  // namespace

Engine::FrameCallback galaxy(Engine& engine, const Options& options) {
    const std::size_t count = options.count.value_or(
        options.is_checked ? 1536
                           : by_machine(engine, options, {.on_gpu = 65'536, .on_cpu = 8192, .in_software = 6144}));
    const Bodies bodies(engine, count, softening);
    const float size = clamp(14 / std::sqrt(static_cast<float>(count)), 0.03F, 0.16F);
    const Points points = engine.add_points(
        {count,
         {.colors = {{1, 0.55F, 0.2F}, {1, 0.8F, 0.6F}, {0.45F, 0.6F, 1}, {0.2F, 0.42F, 1.3F}, {2.5F, 0.5F, 1.1F}},
          .sizes = {size},
          .brightness = std::min(90 / (size * size * static_cast<float>(count)), 3.0F)}});
    const Kernel show = engine.load_kernel("gravity.cu", "show_bodies");
    const Tunable& pace = engine.tunables().declare(
        {.name = "galaxy.pace", .help = "Time simulated in a second", .initial = {0.6}, .high = 3});

    engine.lighting() = {
        .sun = {}, .zenith = {}, .horizon = {0.001F, 0.001F, 0.003F}, .ground = {0.001F, 0.001F, 0.003F}};
    engine.camera() = {.eye = {-7, 30, 21}, .target = {-7, -1, 0}};
    return [=, &pace, stars = make_stars(count, options.seed), clock = FixedSteps{1.0 / 60}](Frame& frame) mutable {
        if (frame.first()) {
            bodies.places.write(stars.places);
            bodies.velocities.write(stars.velocities);
            bodies.start(frame);
        }
        for (int steps = clock.take(frame.dt()); steps > 0; --steps)
            bodies.step(frame, static_cast<float>(pace.value[0] * clock.step_seconds));
        frame.launch(show, count, bodies.args(frame), frame.span(points.positions()),
                     static_cast<float>(pace.value[0] * clock.behind_seconds));
    };
}

}  // namespace samples
