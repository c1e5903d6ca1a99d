#include "fields/glyphs.h"

#include <algorithm>
#include <cmath>

namespace heddle::fields {

using kernels::StreamlineArgs;

Glyphs::Glyphs(Services services, Description described) : Drawing(services, std::move(described)) {}

uint3 Glyphs::arrow_counts(unsigned spacing) const {
    const auto along = [&](unsigned side) { return std::max(side / spacing, 1U); };
    return {along(shape().x), along(shape().y), along(shape().z)};
}

bool Glyphs::has_color_map() const {
    return !description.ramp && images.empty() && (has_box() || description.values.numbers.lanes > 0);
}

void Glyphs::prepare() {
    Drawing::prepare();
    const auto volume = [](uint3 sides) { return std::size_t{sides.x} * sides.y * sides.z; };
    if (kind() == FieldKind::arrows) {
        for (spacing_ = 1; volume(arrow_counts(spacing_)) > std::max(look().count, 1U);) ++spacing_;
        marks.fit(look().count > 0 ? 2 * volume(arrow_counts(spacing_)) : 0);
    } else {
        marks.fit(kind() == FieldKind::streamlines ? std::size_t{look().count} * StreamlineArgs::marks_each
                                                   : volume(shape()));
    }
}

void Glyphs::extract(const Moment& /*moment*/) {
    const kernels::FieldArray field = array(description.data), values = array(description.values);
    const kernels::Scale scale = has_box()          ? find_range(field)
                                 : values.lanes > 0 ? find_range(values)
                                                    : kernels::Scale{};
    const auto inside = [](float3 share) { return lower(upper(share, {0, 0, 0}), {1, 1, 1}); };
    if (kind() == FieldKind::arrows)
        run("fields/glyphs.cu", "place_arrows", marks.size() / 2,
            kernels::ArrowArgs{field, box(), scale, 1 / std::max(std::abs(low), std::abs(high)), arrow_counts(spacing_),
                               spacing_, marks.out()});
    else if (kind() == FieldKind::streamlines)
        run("fields/glyphs.cu", "trace_streamlines", 2 * marks.size() / StreamlineArgs::marks_each,
            StreamlineArgs{field, box(), scale, inside(look().seeds_from), inside(look().seeds_to), marks.out()});
    else
        run("fields/glyphs.cu", "place_marks", marks.size(), kernels::MarkArgs{field, values, scale, marks.out()});
}

bool Glyphs::is_drawn_in(Stage stage) const {
    return !description.glows && stage == (images.empty() ? Stage::gbuffer : Stage::over_images);
}

void Glyphs::draw(gl::PassContext& context, Stage stage, const scene::View& view, Pictures pictures) const {
    Drawing::draw(context, stage, view, pictures);
    if (marks.size() == 0) return;
    gl::Api& gl = context.gl;
    std::string defines = kind() == FieldKind::points        ? "#define POINTS\n"
                          : kind() == FieldKind::arrows      ? "#define ARROWS\n"
                          : kind() == FieldKind::streamlines ? "#define STRIPS\n"
                                                             : "";
    if (!images.empty()) defines += "#define OVER_IMAGE\n";
    context.use("glyphs.glsl", {}, defines);
    context.bind_buffer(gl::slot::drawable_unit, GL_RGBA32F, marks.gl_name());
    bind_table(context);
    gl.Uniform1f(0, kind() == FieldKind::points ? look().point_size : look().width);
    const auto count = static_cast<GLsizei>(kind() == FieldKind::points        ? 6 * marks.size()
                                            : kind() == FieldKind::arrows      ? 9 * (marks.size() / 2)
                                            : kind() == FieldKind::streamlines ? 6 * (marks.size() - 1)
                                                                               : 6 * (marks.size() / 2));
    if (images.empty()) return context.draw(GL_TRIANGLES, count);
    const float3 corner = box().low, size = box_size();
    gl.Uniform3f(2, corner.x, corner.y, corner.z);
    gl.Uniform3f(3, size.x, size.y, size.z);
    for (const Plane* image : images) {
        gl.Uniform4f(4, image->place.x, image->place.y, image->place.z, image->place.w);
        gl.Uniform4f(5, image->window.x, image->window.y, image->window.z, image->window.w);
        context.draw(GL_TRIANGLES, count);
    }
}

}  // namespace heddle::fields
