#pragma once

#include <array>
#include <tuple>

#include "scene/characters.h"

namespace heddle::scene {

/// How some objects differ from their model.
struct ObjectLook {
    std::set<unsigned> hidden_nodes;
    std::map<unsigned, MaterialRef> materials;
    /// By node: a Transform, for the parts and nodes that no kernel poses. Those of the rig are in Characters.
    std::map<unsigned, std::array<float, 12>> poses;

    bool operator<(const ObjectLook& o) const {
        return std::tie(hidden_nodes, materials, poses) < std::tie(o.hidden_nodes, o.materials, o.poses);
    }
};

class Batches;

/// Objects that have one model and one look, whichever calls added them. They share their visible lists and their
/// instanced draws. Characters must also be of one block.
class Batch : public std::enable_shared_from_this<Batch>, core::NonCopyable {
public:
    /// Consecutive copies of a part, none of them hidden.
    struct Run {
        const assets::BakedPart* part;
        unsigned first_copy, copies;  ///< A range of `transforms`.
    };

    Batch(Batches& owner, std::shared_ptr<detail::ModelState> given_model, std::shared_ptr<Characters> given_characters,
          ObjectLook given_look);
    ~Batch();

    [[nodiscard]] unsigned index() const { return index_.first(); }
    [[nodiscard]] const MaterialRef& material_of(const assets::BakedPart& part) const;
    /// Those of the model's parts, as posed, and where they start in the pool of Geometry.
    [[nodiscard]] const std::vector<Transform>& transforms() const { return is_posed() ? posed_ : model->transforms; }
    [[nodiscard]] unsigned first_transform() const { return (is_posed() ? pooled_ : model->pooled_transforms).first(); }
    /// NodeLink::offset, as posed.
    [[nodiscard]] const Transform& offset_of(unsigned node) const {
        return is_posed() ? offsets_[node] : model->nodes[node].offset;
    }
    [[nodiscard]] bool is_posed() const { return !look.poses.empty(); }

    const std::shared_ptr<detail::ModelState> model;
    const std::shared_ptr<Characters> characters;  ///< Null if the model has no rig.
    const ObjectLook look;
    std::vector<Run> runs;
    float4 sphere;  ///< The model's, grown to hold what `look.poses` has moved.
    std::size_t object_count = 0;
    unsigned revision = 0;  ///< Grows when its draws must be made again.

private:
    void list_runs();
    void pose();

    Batches& owner_;
    core::RangeAllocator::Range index_, pooled_;
    std::vector<Transform> posed_, offsets_;
};

/// Finds the batch for a model and a look, and notes which batches have changed. A batch lasts while something holds
/// it.
class Batches : core::NonCopyable {
public:
    explicit Batches(Geometry& geometry) : geometry_(geometry) {}

    std::shared_ptr<Batch> get(const std::shared_ptr<detail::ModelState>& model,
                               const std::shared_ptr<Characters>& characters, const ObjectLook& look) {
        return by_key_.get({model.get(), characters.get(), look}, *this, model, characters, look);
    }
    void set_object_count(Batch& batch, std::size_t count);
    void redraw(Batch& batch);
    /// One past the highest index.
    [[nodiscard]] std::size_t end() const { return indices_.end(); }

    /// By index: those whose draws or objects have changed. Whoever catches up with them clears it.
    std::map<unsigned, Batch*> changed;

private:
    friend Batch;

    Geometry& geometry_;
    core::RangeAllocator indices_;
    core::SharedCache<std::tuple<const detail::ModelState*, const Characters*, ObjectLook>, Batch> by_key_;
};

}  // namespace heddle::scene
