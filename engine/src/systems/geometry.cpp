#include "systems/geometry.h"

namespace heddle::systems {

DeviceRig::DeviceRig(interop::Exchange& exchange, const assets::Rig& rig)
    : nodes(exchange, "nodes", rig.nodes),
      joints(exchange, "joints", rig.joints),
      durations(exchange, "clip durations", rig.durations),
      tracks(exchange, "tracks", rig.tracks),
      key_times(exchange, "key times", rig.key_times),
      key_values(exchange, "key values", rig.key_values),
      vertex_joints(exchange, "vertex joints", rig.vertex_joints),
      vertex_weights(exchange, "vertex weights", rig.vertex_weights) {}

Geometry::Geometry(interop::Exchange& exchange)
    : vertices(exchange, "vertices", Role::to_gl),
      details(exchange, "vertex details", Role::graphics),
      indices(exchange, "indices", Role::graphics),
      exchange_(exchange) {
    for (interop::Storage* pool : {&vertices.storage(), &details.storage(), &indices.storage()}) pool->owner = "models";
}

std::shared_ptr<detail::ModelState> Geometry::add(assets::BakedModel baked) {
    // All that can fail comes first, so that a failure leaves the pools in step.
    const core::Ledger::Owner owner(exchange_.device().ledger, "models");
    auto model = std::make_shared<detail::ModelState>();
    model->sphere.emplace(exchange_, "a model's bounds", std::vector{baked.sphere});
    if (baked.rig) model->rig.emplace(exchange_, *baked.rig);
    vertices.reserve_more(baked.vertices.size());
    details.reserve_more(baked.details.size());
    indices.reserve_more(baked.indices.size());

    model->owner = this;
    model->first_vertex = vertices.append(baked.vertices);
    model->vertex_count = static_cast<unsigned>(baked.vertices.size());
    details.append(baked.details);
    const unsigned first_index = indices.append(baked.indices);
    model->parts = std::move(baked.parts);
    for (assets::BakedPart& part : model->parts) {
        part.first_index += first_index;
        part.base_vertex += model->first_vertex;
    }
    return models_.emplace_back(std::move(model));
}

}  // namespace heddle::systems
