#pragma once

#include "fields/drawing.h"

namespace heddle::fields {

/// `IsosurfaceArgs::cases`.
std::vector<unsigned long long> make_cube_cases();

/// The surface on which a field has one value, as lit triangles. The kernels are in fields/isosurface.cu.
class Isosurface final : public Drawing {
public:
    Isosurface(Services services, Description described);

    void extract(const Moment& moment) override;
    bool grow() override;
    [[nodiscard]] bool has_color_map() const override { return false; }
    [[nodiscard]] bool is_drawn_in(Stage stage) const override { return stage == Stage::gbuffer; }
    void draw(gl::PassContext& context, Stage stage, const scene::View& view, Pictures pictures) const override;
    [[nodiscard]] std::size_t triangle_count() const override { return vertices.size() / 3; }

    interop::Pool<Vertex> vertices = pool<Vertex>("isosurface", interop::Role::to_gl);

private:
    interop::Pool<unsigned long long> cases_{services_.buffers, "cases of marching cubes", make_cube_cases()};
    interop::Pool<unsigned> count_ = pool<unsigned>("triangle count", interop::Role::compute, 1);
    interop::Pool<kernels::FoundTriangle> found_ = pool<kernels::FoundTriangle>("triangles", interop::Role::compute);
    std::size_t wanted_ = 0;
    std::shared_ptr<MeshLook> mesh_look_ = std::make_shared<MeshLook>();
    scene::MeshDrawable mesh_{vertices.buffer().bytes().state, nullptr, nullptr, mesh_look_};
};

}  // namespace heddle::fields
