#pragma once

#include "assets/bake.h"
#include "interop/pool.h"

namespace heddle::systems {

using interop::Pool, interop::Role;

/// An assets::Rig on the device.
struct DeviceRig {
    DeviceRig(interop::Exchange& exchange, const assets::Rig& rig);

    Pool<kernels::Node> nodes;
    Pool<kernels::Joint> joints;
    Pool<float> durations;
    Pool<kernels::Track> tracks;
    Pool<float> key_times;
    Pool<float4> key_values;
    Pool<ushort4> vertex_joints;
    Pool<float4> vertex_weights;
};

}  // namespace heddle::systems

namespace heddle::detail {

struct ModelState {
    const void* owner = nullptr;
    unsigned first_vertex = 0;
    unsigned vertex_count = 0;
    std::vector<assets::BakedPart> parts;  ///< Their ranges are within the pools.
    std::optional<systems::Pool<float4>> sphere;
    std::optional<systems::DeviceRig> rig;
};

}  // namespace heddle::detail

namespace heddle::systems {

/// The vertices and indices of every model, pooled so that one draw call can reach them all.
class Geometry : core::Pinned {
public:
    explicit Geometry(interop::Exchange& exchange);

    std::shared_ptr<detail::ModelState> add(assets::BakedModel baked);

    Pool<Vertex> vertices;
    Pool<assets::VertexDetail> details;
    Pool<unsigned> indices;

private:
    interop::Exchange& exchange_;
    std::vector<std::shared_ptr<detail::ModelState>> models_;
};

}  // namespace heddle::systems
