#include "fields/isosurface.h"

#include <algorithm>

namespace heddle::fields {
namespace {

constexpr std::size_t max_triangles = interop::BufferManager::max_drawn_bytes / (3 * sizeof(Vertex));

}  // namespace

Isosurface::Isosurface(Services services, Description described) : Drawing(services, std::move(described)) {
    if (std::min({shape().x, shape().y, shape().z}) < 2) throw refusal("each of its sizes must be at least 2");
    // Even noise has under four triangles for each cube, so this keeps their count within its 32 bits.
    if (1.0 * shape().x * shape().y * shape().z > 0x1p30) throw refusal("it has over 1024 x 1024 x 1024 cells");
    // Growing stalls a frame, so there is room at first for a surface as large as the field's box.
    const auto [x, y, z] = shape();
    const auto first_triangles =
        static_cast<std::size_t>(std::clamp(4.0 * x * y + 4.0 * y * z + 4.0 * z * x, 0x1p16, 0x1p20));
    found_.resize(first_triangles);
    vertices.reserve(3 * first_triangles);
}

void Isosurface::extract(const Moment& /*moment*/) {
    const kernels::FieldArray field = array(description.data);
    run("fields/isosurface.cu", "find_triangles", field.count() / 16 + 1,
        kernels::IsosurfaceArgs{field, look().level, cases_.in(), count_.zeroed(), found_.out()});
    wanted_ = count_.read(0, 1)[0];
    vertices.resize(wanted_ <= found_.size() ? 3 * wanted_ : 0);
    run("fields/isosurface.cu", "write_triangles", vertices.size(),
        kernels::TriangleArgs{field, look().level, box(), found_.in(), vertices.out()});
    mesh_look_->color = look().color;
    low = high = look().level;
}

bool Isosurface::grow() {
    if (wanted_ <= found_.size()) return false;
    if (wanted_ > max_triangles) {
        wanted_ = 0;
        services_.kernels.console.add_problem(
            name(), "too many triangles",
            fmt::format("its isosurface is not drawn while it has over {} triangles", max_triangles));
        return false;
    }
    const std::size_t room = std::min(wanted_ + wanted_ / 2, max_triangles);
    vertices.reserve(3 * room, 3 * max_triangles);
    found_.resize(room);
    return true;
}

void Isosurface::draw(gl::PassContext& context, Stage stage, const scene::View& view, Pictures pictures) const {
    Drawing::draw(context, stage, view, pictures);
    if (vertices.size() > 0) mesh_.draw(context, stage, view, pictures);
}

}  // namespace heddle::fields
