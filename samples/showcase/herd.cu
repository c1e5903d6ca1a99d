// One thread steers one deer round the fountain. It writes the transform and the playback that the engine's own
// kernels then pose, cull and skin, so the host never touches a deer.
#include <heddle/kernel.cuh>

#include "meadow.h"

TUNABLE(float, pace, 1.F, 0.F, 3.F);      // Multiplies the herd's speed
TUNABLE(float, runners, 0.3F, 0.F, 1.F);  // The share of the herd that runs

// The creature's clips, and the speeds at which their hooves do not slide.
enum Clip { idle, walk, run };
constexpr float walk_speed = 1.0F, run_speed = 4.5F;

constexpr float inner_radius = 6.5F;

extern "C" __global__ void herd(HerdArgs a) {
    for (auto i : items(a.angles.size)) {
        Random random(a.seed, i);
        const float lane = (static_cast<float>(i) + 0.5F) / static_cast<float>(a.angles.size);
        const float radius = mix(inner_radius, a.outer_radius, lane), size = random.uniform(0.85F, 1.15F);
        const float start_time = random.uniform(0, 7), facing = random.uniform(0, 2 * pi);
        const Clip clip = lane > 1 - runners ? run : i % 7 == 3 ? idle : walk;

        if (a.first) {
            a.angles[i] = 2.39996F * static_cast<float>(i);  // The golden angle keeps neighbours apart.
            a.playback[i] = {clip, clip == idle ? start_time : start_time / 12, 1, 1};
        }
        const float speed = clip == idle ? 0 : (clip == run ? run_speed : walk_speed) * size * pace;
        const float angle = a.angles[i] = fmodf(a.angles[i] + speed / radius * a.dt, 2 * pi);
        const float x = radius * cosf(angle), z = radius * sinf(angle);

        a.transforms[i] = make_transform({x, ground_height(x, z), z},
                                         rotation_about({0, 1, 0}, clip == idle ? facing : -angle), {size, size, size});
        a.playback[i].clip = clip;
        a.playback[i].speed = clip == idle ? 1 : pace;
    }
}
COST(herd, .bytes = sizeof(Transform) + 2 * sizeof(Playback) + 2 * sizeof(float), .operations = 400);
