// One thread moves one particle: it reads 32 bytes, does a few multiply-adds and writes 32 bytes, so its speed is the
// speed of memory. Position and velocity are separate float4 arrays: each access is one aligned 16-byte load or
// store, and GL draws the first without touching the second.
#include <heddle/packs.cuh>

#include "particles_args.h"

using kernels::ParticleArgs;

TUNABLE(float, gravity, 9.8F, -10.F, 30.F);   // Metres a second squared, downwards
TUNABLE(float, drag, 0.35F, 0.F, 5.F);        // How fast speed is lost, a second
TUNABLE(float, cooling, 0.9F, 0.F, 5.F);      // How fast heat is lost, a second
TUNABLE(float, launch_speed, 1.F, 0.F, 3.F);  // Multiplies each emitter's speed

struct Particle {
    float4 position, velocity;
};

__device__ Particle launch(const kernels::Emitter& emitter, Random& random) {
    const float3 direction = random.direction_above(emitter.lowest_y);
    const float3 offset = float3{random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-1, 1)} * emitter.radius;
    const float speed = emitter.speed * launch_speed * random.uniform(0.35F, 1);
    const float heat = random.uniform(0.6F, 1);
    return {with_w(emitter.origin + offset, heat),
            with_w(direction * speed, emitter.life_seconds * random.uniform(0.5F, 1))};
}

// Starts each particle part of the way through a flight, so that the first frame shows a running fountain and the
// particles do not all expire together.
extern "C" __global__ void start_particles(ParticleArgs a) {
    for (auto i : items(a.position.size)) {
        Random random(a.seed, a.first + i, ~0U);
        const Particle p = launch(a.emitter, random);
        const float age = p.velocity.w * random.uniform();

        // Motion under linear drag has a closed form. The floor on the drag keeps its division finite.
        const float k = fmaxf(drag, 0.01F), kept = expf(-k * age);
        const float3 terminal{0, -gravity / k, 0}, excess = xyz(p.velocity) - terminal;
        const float3 travelled = terminal * age + excess * ((1 - kept) / k);
        a.position[i] = with_w(xyz(p.position) + travelled, p.position.w * expf(-cooling * age));
        a.velocity[i] = with_w(terminal + excess * kept, p.velocity.w - age);
    }
}
COST(start_particles, .bytes = 32, .operations = 300);

// Semi-implicit Euler. The fourth lanes ride along: life runs down by addition and heat by multiplication.
extern "C" __global__ void move_particles(ParticleArgs a) {
    const float kept = expf(-drag * a.dt);
    const float4 damping{kept, kept, kept, 1}, kick{0, -gravity * a.dt, 0, -a.dt};
    const float4 fading{1, 1, 1, expf(-cooling * a.dt)}, step{a.dt, a.dt, a.dt, 0};

    // A pack is one particle on the GPU, and as many as fit in a register on the CPU.
    packs(a.position.size, [&](auto pack) {
        const auto velocity = pack.load(a.velocity) * damping + kick;
        pack.store(a.position, pack.load(a.position) * fading + velocity * step);
        pack.store(a.velocity, velocity);

        pack.where_w_ran_out(velocity, [&](unsigned i) {
            Random random(a.seed, a.first + i, a.step);
            const Particle p = launch(a.emitter, random);
            // It left at some moment within the step. Otherwise each step's particles would fly as a visible shell.
            a.position[i] = p.position + p.velocity * step * random.uniform();
            a.velocity[i] = p.velocity;
        });
    });
}
COST(move_particles, .bytes = 64, .operations = 20);
