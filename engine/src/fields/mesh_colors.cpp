// Colours a dynamic mesh by a value at each vertex. The mesh draws itself, and interpolates levels, not colours.
#include "fields/drawing.h"

namespace heddle::fields {
namespace {

class MeshColors final : public Drawing {
public:
    MeshColors(Services services, Description described) : Drawing(services, std::move(described)) {
        scene::MeshDrawable* mesh = std::exchange(description.colored, nullptr);
        if (mesh == nullptr) throw refusal("its `mesh` is not part of this engine's scene");
        if (mesh->vertex_count() != levels_.size())
            throw refusal(fmt::format("it has {} values for {} vertices", levels_.size(), mesh->vertex_count()));
        mesh->levels = shared_;
    }

    void prepare() override {
        Drawing::prepare();
        *shared_ = {levels_.gl_name(), table_name(), look().lit};
    }
    void extract(const Moment& /*moment*/) override { write_levels({}, levels_); }

private:
    interop::Pool<kernels::Level> levels_ =
        pool<kernels::Level>("levels", interop::Role::to_gl, std::size_t{shape().x} * shape().y * shape().z);
    std::shared_ptr<scene::MeshDrawable::Levels> shared_ = std::make_shared<scene::MeshDrawable::Levels>();
};

}  // namespace

std::shared_ptr<Drawing> make_mesh_colors(Drawing::Services services, Description description) {
    return std::make_shared<MeshColors>(services, std::move(description));
}

}  // namespace heddle::fields
