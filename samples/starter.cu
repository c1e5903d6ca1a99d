// A Heddle scene. Run it with `heddle play`, then change a number and save: the change shows at once.
#include <heddle/scene.cuh>

// Each TUNABLE is a control in the overlay: type, name, default, and a range.
TUNABLE(float, swirl, 1.F, -3.F, 3.F);  // How fast the ring winds round itself
TUNABLE(float, ripple, 0.5F, 0.F, 2.F);

// An array that lives on the GPU, and keeps its contents while you edit. A spark's w, from 0 to 1, picks its colour.
constexpr unsigned spark_count = count_or(60'000);
BUFFER(float4, sparks, spark_count);

// A kernel's parameters are filled in by name: a buffer's, or time, dt, seed, mouse and others.
__global__ void scatter(Span<float4> sparks, unsigned seed) {
    for (auto i : items(sparks.size)) {  // Each thread gets its own i.
        Random random(seed, i);
        const float angle = random.uniform(0, 2 * pi), depth = random.uniform();
        const float3 ring = float3{cosf(angle), 0, sinf(angle)} * 3.F;
        sparks[i] = with_w(ring + random.direction() * (0.15F + depth * depth * 1.3F), 1 - depth);
    }
}

__global__ void flow(Span<float4> sparks, double time, float dt, Mouse mouse) {
    // After an hour, a float would be too coarse for the time itself.
    const auto phase = static_cast<float>(fmod(time, 2.0 * pi));
    for (auto i : items(sparks.size)) {
        const float3 p = xyz(sparks[i]);
        const float angle = atan2f(p.z, p.x);
        const float3 outwards{cosf(angle), 0, sinf(angle)}, onwards = cross(outwards, {0, 1, 0});
        const float3 core = outwards * 3.F + float3{0, ripple * sinf(3 * angle + phase), 0};

        // Circle the ring's core, drift along it, and keep to a distance that the spark's colour sets.
        const float3 offset = p - core;
        const float wanted = 0.1F + 1.4F * (1 - sparks[i].w) * (1 - sparks[i].w);
        float3 velocity = cross(onwards, offset) * swirl + onwards * sparks[i].w +
                          normalize(offset) * (wanted - length(offset)) * 2.F;

        // Run from the mouse.
        const float3 away = p - mouse.world;
        if (mouse.over) velocity += away * (6 * expf(-dot(away, away)));

        sparks[i] += with_w(velocity * dt, 0);
    }
}

// What one spark costs, for the profiler (F3). Without this line, it counts them in the warp simulator.
COST(flow, .bytes = 2 * sizeof(float4), .operations = 200);

ON_START(scatter, spark_count);
EACH_FRAME(flow, spark_count);

DRAW_POINTS(sparks, .size = 0.02F, .cold = {0.02F, 0.16F, 0.7F}, .hot = {1.F, 0.3F, 0.06F},
            .brightness = 40'000.F / spark_count);
CAMERA({0, 5.5F, 9}, {0, -0.3F, 0});
SKY(night);
