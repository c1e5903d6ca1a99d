#include "assets/bake/steps.h"
#include "assets/geometry.h"
#include "kernels/animation/keyframes.h"

namespace heddle::assets {
namespace {

Transform local_at(const Rig& rig, std::size_t clip, std::size_t n, float time) {
    const kernels::Node& node = rig.nodes[n];
    const kernels::Track* tracks = &rig.tracks[3 * (clip * rig.nodes.size() + n)];
    if (tracks[0].key_count + tracks[1].key_count + tracks[2].key_count == 0) return node.rest;
    return make_transform(xyz(kernels::sample(rig, tracks[0], time, node.translation, false)),
                          kernels::sample(rig, tracks[1], time, node.rotation, true),
                          xyz(kernels::sample(rig, tracks[2], time, node.scale, false)));
}

}  // namespace

Bounds bounds_of_clip(const Rig& rig, std::size_t clip) {
    Bounds bounds = no_bounds;
    std::vector<Transform> world(rig.nodes.size());
    for (int step = 0; step <= 8; ++step) {
        const float time = rig.durations[clip] * static_cast<float>(step) / 8;
        for (std::size_t n = 0; n < world.size(); ++n) {
            world[n] = local_at(rig, clip, n, time);
            if (const int parent = rig.nodes[n].parent; parent >= 0)
                world[n] = combine(world[static_cast<std::size_t>(parent)], world[n]);
        }
        for (const kernels::Joint& joint : rig.joints) {
            const float4 sphere = transform_sphere(combine(world[joint.node], joint.inverse_bind), joint.sphere);
            if (!(joint.sphere.w >= 0 && length(xyz(sphere)) + sphere.w < 1e18F)) continue;
            enclose(bounds, xyz(sphere) - sphere.w);
            enclose(bounds, xyz(sphere) + sphere.w);
        }
    }
    return bounds;
}

}  // namespace heddle::assets
