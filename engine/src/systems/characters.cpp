#include "systems/characters.h"

namespace heddle::systems {

Characters::Characters(interop::Exchange& exchange, compute::Kernels& kernels, const DeviceRig& rig, std::size_t count)
    : playback(exchange, "playback", std::vector(count, Playback{0, 0, 1, 1})),
      pose_spheres(exchange, "pose bounds", Role::compute, count),
      kernels_(kernels),
      rig_(rig),
      locals_(exchange, "node transforms", Role::compute, count * rig.nodes.size()),
      palette_(exchange, "joint matrices", Role::compute, count * rig.joints.size()),
      sample_(kernels.load_own("animate.cu", "sample_clips")),
      pose_(kernels.load_own("animate.cu", "pose_joints")),
      bound_(kernels.load_own("animate.cu", "bound_poses")),
      advance_(kernels.load_own("animate.cu", "advance_clips")),
      skin_(kernels.load_own("skin.cu", "skin")) {}

std::size_t Characters::bytes_each(const DeviceRig& rig) {
    return sizeof(Playback) + sizeof(float4) + (rig.nodes.size() + rig.joints.size()) * sizeof(Transform);
}

void Characters::animate(float dt) {
    const kernels::AnimateArgs args{rig_.nodes.in(),
                                    rig_.joints.in(),
                                    rig_.durations.in(),
                                    rig_.tracks.in(),
                                    rig_.key_times.in(),
                                    rig_.key_values.in(),
                                    playback.out(),
                                    locals_.out(),
                                    palette_.out(),
                                    pose_spheres.out(),
                                    dt};
    kernels_.run(sample_, locals_.size(), args);
    kernels_.run(pose_, palette_.size(), args);
    kernels_.run(bound_, playback.size(), args);
    kernels_.run(advance_, playback.size(), args);
}

void Characters::skin(kernels::SkinArgs args) {
    args.joints = rig_.vertex_joints.in();
    args.weights = rig_.vertex_weights.in();
    args.palette = palette_.in();
    args.joint_count = static_cast<unsigned>(rig_.joints.size());
    kernels_.run(skin_, playback.size() * args.rest.size, args);
}

}  // namespace heddle::systems
