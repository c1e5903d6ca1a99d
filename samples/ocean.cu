// An ocean at sunset, as a one-file scene. One thread makes one vertex of a grid: it adds up Gerstner waves, and
// writes the position, the exact normal and a colour straight into the buffers that GL draws.
#include <heddle/scene.cuh>

TUNABLE(float, height, 1.F, 0.F, 2.5F);      // Multiplies every wave
TUNABLE(float, choppiness, 1.F, 0.F, 1.6F);  // How far the water gathers into sharp crests
TUNABLE(float, spread, 0.9F, 0.F, 3.14F);    // Radians between the wind and the waves that stray furthest from it
TUNABLE(Color, deep, {0.002F, 0.018F, 0.035F});
TUNABLE(Color, shallow, {0.01F, 0.2F, 0.2F});

HEDDLE_FN constexpr unsigned side_for(long long vertices) {
    unsigned side = 2;
    while (1LL * (side + 1) * (side + 1) <= vertices && side < 50'000) ++side;
    return side;
}

constexpr unsigned side = side_for(count_or(1'000'000, 30'000));
constexpr unsigned vertex_count = side * side, wave_count = 40;

struct Wave {
    float2 direction;
    float wavenumber;  // Radians a metre.
    float phase;
};

BUFFER(Wave, waves, wave_count);
BUFFER(Vertex, surface, vertex_count);
BUFFER(float4, water, vertex_count);

// Wavelengths fall evenly in ratio from 45 m to 0.5 m. In deep water, a wave's frequency is sqrt(g k).
__global__ void move_waves(Span<Wave> waves, double time, unsigned seed) {
    for (auto i : items(waves.size)) {
        Random random(seed, i);
        const float rank = static_cast<float>(i) / (wave_count - 1), wavenumber = 2 * pi / 45 * powf(90, rank);
        const float angle = 0.4F + spread * random.uniform(-1, 1) * (0.5F + rank);
        const double turns = random.uniform() - sqrtf(9.8F * wavenumber) / (2 * pi) * time;
        waves[i] = {{sinf(angle), cosf(angle)}, wavenumber, 2 * pi * static_cast<float>(turns - floor(turns))};
    }
}
COST(move_waves, .bytes = sizeof(Wave), .operations = 200);

// The grid is fine under the camera and stretches to the horizon. Returns a coordinate, and the gap between vertices.
__device__ float2 stretch(unsigned index) {
    const float t = 2 * static_cast<float>(index) / (side - 1) - 1, rate = 6.5F, metres = 6;
    return {metres * sinhf(rate * t), metres * coshf(rate * t) * rate * 2 / (side - 1)};
}

__global__ void shape_surface(Span<const Wave> waves, Span<Vertex> surface, Span<float4> water, Viewpoint camera) {
    for (auto i : items(surface.size)) {
        const float2 x = stretch(i % side), z = stretch(i / side), rest{camera.eye.x + x.x, camera.eye.z - 12 + z.x};
        float3 position{rest.x, 0, rest.y}, along_x{1, 0, 0}, along_z{0, 0, 1};
        for (unsigned w = 0; w < waves.size; ++w) {
            const Wave wave = waves[w];
            // A wave that the grid is too coarse for would flicker, so it fades out, as do all shorter ones.
            const float fade = smoothstep(3, 1, wave.wavenumber * fmaxf(x.y, z.y));
            if (fade == 0) break;
            const float steepness = 0.055F * height * fade,
                        angle = wave.wavenumber * dot(wave.direction, rest) + wave.phase;
            const float s = __sinf(angle) * steepness, c = __cosf(angle) * steepness;
            const float3 forward{wave.direction.x * choppiness, 0, wave.direction.y * choppiness}, up{0, 1, 0};
            position += (forward * c + up * s) / wave.wavenumber;
            along_x += (up * c - forward * s) * wave.direction.x;
            along_z += (up * c - forward * s) * wave.direction.y;
        }
        // The normal's height is the area that a patch of water covers, which is least in a breaking crest.
        const float3 normal = cross(along_z, along_x);
        const Color color = mix(deep, shallow, smoothstep(-0.4F, 2.2F, position.y));
        surface[i] = make_vertex(position, normal);
        water[i] = with_w(mix(color, Color{0.8F, 0.8F, 0.8F}, smoothstep(0.55F, 0.3F, normal.y)), 1);
    }
}
// About half of the waves reach an average vertex.
COST(shape_surface, .bytes = sizeof(Vertex) + sizeof(float4), .operations = 250 + 55 * wave_count / 2);
// The GPU's __sinf is an approximation, and far from the camera its angles are large.
COMPARE(shape_surface, within(water, 1e-3));

EACH_FRAME(move_waves, wave_count);
EACH_FRAME(shape_surface, vertex_count);

DRAW_GRID(surface, side, side, .color = {1, 1, 1}, .roughness = 0.16F, .colors = "water");
CAMERA({0, 5, 16}, {0, 2, -6});
SKY({.towards_sun = {0.25F, 0.13F, -1},
     .sun = {2.2F, 1.05F, 0.4F},
     .zenith = {0.07F, 0.17F, 0.4F},
     .horizon = {0.72F, 0.5F, 0.42F},
     .ground = {0.02F, 0.06F, 0.1F},
     .fog_per_metre = 0.0012F});
