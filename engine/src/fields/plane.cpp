#include "fields/plane.h"

#include <algorithm>

#include "core/fields.h"

namespace heddle::fields {
namespace {

template <class Vector>
auto lanes_of(Vector v) {
    return std::array{v.x, v.y, v.z};
}

}  // namespace

Plane::Plane(Services services, Description described) : Drawing(services, std::move(described)) {}

std::array<std::size_t, 3> Plane::axes() const {
    const auto across = static_cast<std::size_t>(shape().z > 1 ? std::clamp(look().axis, 0, 2) : 2);
    return {across == 0 ? 1U : 0U, across == 2 ? 1U : 2U, across};
}

float2 Plane::size() const {
    const std::array sides = lanes_of(to_float3(shape()));
    return {sides[axes()[0]], sides[axes()[1]]};
}

unsigned Plane::layer() const {
    const unsigned layers = lanes_of(shape())[axes()[2]];
    return std::min(static_cast<unsigned>(clamp(look().at, 0.0F, 1.0F) * static_cast<float>(layers)), layers - 1);
}

kernels::Cells Plane::cells() const {
    const auto [along, down, across] = axes();
    const std::array steps{1U, shape().x, shape().x * shape().y};
    return {layer() * steps[across], steps[along], steps[down], across == 2 ? 0 : lanes_of(shape())[along]};
}

bool Plane::has_color_map() const {
    const Numbers& numbers = description.data.numbers;
    const bool may_be_colors = numbers.scalar <= Scalar::float64 || numbers.scalar == Scalar::uint8;
    return kind() != FieldKind::image || look().map != ColorMap::automatic || look().low.is_given ||
           look().high.is_given || !may_be_colors || !(numbers.lanes == 3 || description.is_grey);
}

void Plane::prepare() {
    Drawing::prepare();
    const std::size_t count = std::size_t{lanes_of(shape())[axes()[0]]} * lanes_of(shape())[axes()[1]];
    levels_.fit(has_color_map() ? count : 0);
    pixels_.fit(has_color_map() ? 0 : count);
}

void Plane::extract(const Moment& /*moment*/) {
    const kernels::FieldArray field = array(description.data);
    if (levels_.size() > 0)
        write_levels(cells(), levels_);
    else
        run("fields/colors.cu", "copy_pixels", pixels_.size(), kernels::PixelArgs{field, cells(), pixels_.out()});
    probed.clear();
    // The slice may have been turned since the pointer was found.
    if (!probe || static_cast<float>(probe->x) >= size().x || static_cast<float>(probe->y) >= size().y) return;
    const unsigned width = lanes_of(shape())[axes()[0]];
    const unsigned cell = cells()[static_cast<unsigned>(probe->y) * width + static_cast<unsigned>(probe->x)];
    const Scalar scalar = description.data.numbers.scalar;
    std::array<char, 3 * sizeof(double)> bytes{};
    services_.buffers.device().download(bytes.data(),
                                        field.column.first + std::size_t{cell} * field.column.stride_bytes,
                                        field.lanes * core::size_of(scalar));
    for (unsigned lane = 0; lane < field.lanes; ++lane)
        probed.push_back(core::value_of(bytes.data(), {"", lane * core::size_of(scalar), scalar}));
}

float2 Plane::uv_at(float2 pixel) const {
    return float2{window.x, window.y} + (pixel - float2{place.x, place.y}) / float2{place.z, place.w} * window.z;
}

void Plane::zoom_by(float factor, float2 pixel, float2 moved) {
    const float2 held = uv_at(pixel - moved), share = (pixel - float2{place.x, place.y}) / float2{place.z, place.w};
    const float side = clamp(window.z / factor, std::min(4 / std::max(size().x, size().y), 1.0F), 1.0F);
    const float2 corner = held - share * side;
    window = {clamp(corner.x, 0.0F, 1 - side), clamp(corner.y, 0.0F, 1 - side), side, side};
}

bool Plane::is_drawn_in(Stage stage) const {
    return stage == (kind() == FieldKind::image ? Stage::over_picture : Stage::gbuffer);
}

void Plane::draw(gl::PassContext& context, Stage stage, const scene::View& view, Pictures pictures) const {
    Drawing::draw(context, stage, view, pictures);
    gl::Api& gl = context.gl;
    if (const int limit = gl::get_integer(gl, GL_MAX_TEXTURE_BUFFER_SIZE); 1.0 * size().x * size().y > limit)
        throw refusal("this GL driver reads at most " + std::to_string(limit) + " pixels from a buffer");
    const bool is_mapped = levels_.size() > 0;
    context.use(kind() == FieldKind::image ? "image.glsl" : "slice.glsl", {}, is_mapped ? "#define HAS_LEVELS\n" : "");
    context.bind_buffer(gl::slot::drawable_unit, is_mapped ? GL_R16I : GL_RGBA16,
                        is_mapped ? levels_.gl_name() : pixels_.gl_name());
    bind_table(context);
    const std::array sides = lanes_of(description.shape);
    gl.Uniform2i(0, sides[axes()[0]], sides[axes()[1]]);
    if (kind() == FieldKind::image) {
        const Numbers& numbers = description.data.numbers;
        gl.Uniform4f(1, place.x, place.y, place.z, place.w);
        gl.Uniform4f(2, window.x, window.y, window.z, window.w);
        gl.Uniform1i(3, is_mapped || (numbers.lanes == 3 && numbers.scalar != Scalar::uint8 && look().linear) ? 1 : 0);
        return context.fill(pictures.shown, GL_WRITE_ONLY, GL_RGBA8,
                            {static_cast<int>(place.z) + 2, static_cast<int>(place.w) + 2});
    }
    std::array corner = lanes_of(box().low);
    corner[axes()[2]] += (static_cast<float>(layer()) + 0.5F) * box().cell;
    gl.Uniform3fv(1, 1, corner.data());
    for (std::size_t i = 0; i < 2; ++i) {
        std::array<float, 3> side{};
        side[axes()[i]] = lanes_of(box_size())[axes()[i]];
        gl.Uniform3fv(static_cast<GLint>(2 + i), 1, side.data());
    }
    context.draw(GL_TRIANGLES, 6);
}

std::shared_ptr<Drawing> make_plane(Drawing::Services services, Description description) {
    return std::make_shared<Plane>(services, std::move(description));
}

}  // namespace heddle::fields
