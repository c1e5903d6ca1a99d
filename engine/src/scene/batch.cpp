#include "scene/batch.h"

#include <algorithm>
#include <bit>

namespace heddle::scene {

Batch::Batch(Batches& owner, std::shared_ptr<detail::ModelState> given_model,
             std::shared_ptr<Characters> given_characters, ObjectLook given_look)
    : model(std::move(given_model)),
      characters(std::move(given_characters)),
      look(std::move(given_look)),
      sphere(model->sphere),
      owner_(owner),
      index_(owner.indices_.allocate(1)) {
    list_runs();
    if (is_posed()) pose();
    model->batches.insert(this);
}

Batch::~Batch() {
    model->batches.erase(this);
    owner_.changed.erase(index());
}

const MaterialRef& Batch::material_of(const assets::BakedPart& part) const {
    const auto own = look.materials.find(part.material);
    return own != look.materials.end() ? own->second : model->materials[part.material];
}

void Batch::list_runs() {
    std::vector<bool> is_hidden(model->nodes.size());
    for (const std::size_t n : model->node_order) {
        const int parent = model->nodes[n].parent;
        is_hidden[n] = look.hidden_nodes.contains(static_cast<unsigned>(n)) ||
                       (parent >= 0 && is_hidden[static_cast<unsigned>(parent)]);
    }
    for (const assets::BakedPart& part : model->parts) {
        for (unsigned t = part.first_transform; t < part.first_transform + part.transform_count; ++t) {
            if (is_hidden[model->transform_nodes[t]]) continue;
            if (runs.empty() || runs.back().part != &part || runs.back().first_copy + runs.back().copies != t)
                runs.push_back({&part, t, 0});
            ++runs.back().copies;
        }
    }
}

// Forward kinematics on the host. No clip moves these parts, so it is done once for a look, and not in every frame.
void Batch::pose() {
    const std::size_t count = model->nodes.size();
    std::vector<Transform> rest(count);
    std::vector<std::optional<Transform>> moves(count);  // In the model's coordinates, from rest to the pose.
    offsets_.assign(count, identity_transform());
    for (const std::size_t n : model->node_order) {
        const assets::NodeLink& node = model->nodes[n];
        const bool is_root = node.parent < 0;
        const auto parent = static_cast<unsigned>(node.parent);
        const auto given = look.poses.find(static_cast<unsigned>(n));
        const bool has_pose = given != look.poses.end();
        const Transform own = has_pose ? std::bit_cast<Transform>(given->second) : identity_transform();
        const Transform local = combine(node.local, own);
        if (!node.is_in_rig) offsets_[n] = is_root ? local : combine(offsets_[parent], local);

        rest[n] = is_root ? node.local : combine(rest[parent], node.local);
        if (!is_root) moves[n] = moves[parent];
        if (!has_pose || determinant(rest[n]) == 0) continue;
        moves[n] = combine(moves[n].value_or(identity_transform()), combine(rest[n], combine(own, inverse(rest[n]))));
        const float4 moved = transform_sphere(*moves[n], model->sphere);
        sphere.w = std::max(sphere.w, length(xyz(moved - sphere)) + moved.w);
    }
    posed_ = model->transforms;
    for (const Run& run : runs) {
        for (unsigned t = run.first_copy; !run.part->deforms && t < run.first_copy + run.copies; ++t) {
            if (const auto& move = moves[model->transform_nodes[t]]) posed_[t] = combine(*move, posed_[t]);
        }
    }
    pooled_ = owner_.geometry_.add_transforms(posed_);
}

void Batches::set_object_count(Batch& batch, std::size_t count) {
    batch.object_count = count;
    changed[batch.index()] = &batch;
    if (!batch.characters) return;
    if (count > 0)
        batch.characters->batches[batch.index()] = &batch;
    else
        batch.characters->batches.erase(batch.index());
}

void Batches::redraw(Batch& batch) {
    ++batch.revision;
    changed[batch.index()] = &batch;
}

}  // namespace heddle::scene
