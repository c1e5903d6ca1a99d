#include "fields/drawing.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <tuple>

#include "core/srgb.h"
#include "fields/glyphs.h"
#include "fields/isosurface.h"
#include "fields/plot.h"
#include "scene/columns.h"

namespace heddle {

const char* to_string(FieldKind kind) {
    constexpr std::array names{"image",       "slice",  "volume", "isosurface", "arrows",
                               "streamlines", "points", "lines",  "mesh",       "plot"};
    return names.at(static_cast<std::size_t>(kind));
}

namespace fields {
namespace {

/// Enough to keep a GPU's memory busy. Each ends with atomics.
constexpr std::size_t range_threads = 1U << 18U;

bool is_given(const FieldData& data) {
    return data.buffer.state != nullptr || data.numbers.first != nullptr;
}

/// Undoes `key_of` in colors.cu.
double value_of(unsigned long long key) {
    return std::bit_cast<double>(key >> 63U != 0 ? key & ~(1ULL << 63U) : ~key);
}

}  // namespace

std::shared_ptr<Drawing> Drawing::make(Services services, Description description) {
    const detail::BufferBytes& buffer = description.data.buffer;
    if (description.name.empty()) description.name = buffer.state ? buffer.state->name : "field";
    const FieldKind kind = description.kind;
    if (description.shape == GridShape{} && buffer.state) {
        const bool is_grid = kind <= FieldKind::streamlines && buffer.size == buffer.state->used_bytes;
        const std::size_t count = buffer.size / std::max<std::size_t>(description.data.numbers.stride_bytes, 1);
        description.shape =
            is_grid && buffer.state->shape.x > 0 ? buffer.state->shape : GridShape{static_cast<int>(count)};
    }
    std::shared_ptr<Drawing> made =
        kind <= FieldKind::slice        ? make_plane(services, std::move(description))
        : kind == FieldKind::volume     ? make_volume(services, std::move(description))
        : kind == FieldKind::isosurface ? std::make_shared<Isosurface>(services, std::move(description))
        : kind == FieldKind::mesh       ? make_mesh_colors(services, std::move(description))
        : kind == FieldKind::plot ? std::shared_ptr<Drawing>(std::make_shared<Plot>(services, std::move(description)))
                                  : std::make_shared<Glyphs>(services, std::move(description));
    made->prepare();
    return made;
}

Drawing::Drawing(Services services, Description described)
    : description(std::move(described)),
      services_(services),
      table_(pool<float4>("colour map", interop::Role::graphics, 257)),
      keys_(pool<kernels::RangeKeys>("range", interop::Role::compute, 1)) {
    const auto [x, y, z] = description.shape;
    if (!is_given(description.data)) throw refusal("it has no `data`");
    if (x < 1 || y < 0 || z < 0 || 1.0 * x * std::max(y, 1) * std::max(z, 1) > 0x7FFFFFFF)
        throw refusal(fmt::format("its shape is {}x{}x{}", x, y, z), "Give it from 1 to 2147483647 cells.");
    if (kind() <= FieldKind::streamlines && y == 0)
        throw refusal("it has no shape", "Give its width and height, and any depth.");
    check(description.data);
    if (is_given(description.values)) check(description.values);
}

Error Drawing::refusal(const std::string& cause, const std::string& remedy) const {
    return {Blame::input, fmt::format("draw the {} of {}", to_string(kind()), name()), cause, remedy};
}

void Drawing::check(const FieldData& data) const {
    const uint3 cells = shape();
    const std::size_t count = std::size_t{cells.x} * cells.y * cells.z;
    const Numbers& numbers = data.numbers;
    const bool needs_vectors =
        kind() >= FieldKind::arrows && kind() <= FieldKind::lines && &data != &description.values;
    if (needs_vectors && numbers.lanes < 2) throw refusal("it holds single numbers, and this takes vectors");
    if (!data.buffer.state) {
        scene::column_of(numbers, count, services_.buffers.device(),
                         fmt::format("draw the {} of {}", to_string(kind()), name()), "data");
        return;
    }
    if (interop::storage_of(data.buffer).manager != &services_.buffers) throw refusal("its buffer is another engine's");
    const std::size_t lane_bytes = core::size_of(numbers.scalar);
    if ((count - 1) * numbers.stride_bytes + data.offset_bytes + numbers.lanes * lane_bytes > data.buffer.size)
        throw refusal(fmt::format("{} has {} elements, and this takes {}", data.buffer.state->name,
                                  data.buffer.size / std::max<std::size_t>(numbers.stride_bytes, 1), count));
    if ((data.offset_bytes | numbers.stride_bytes) % lane_bytes != 0)
        throw refusal("its numbers are not aligned", "Do not pack their struct.");
}

void Drawing::check_look() const {
    const FieldLook& l = look();
    const auto require = [&](bool holds, const char* rule) {
        if (!holds) throw refusal(rule);
    };
    require(l.map >= ColorMap::heat && l.map <= ColorMap::automatic, "`map` is not a ColorMap");
    require(std::isfinite(l.low.value) && std::isfinite(l.high.value) && std::isfinite(l.level),
            "`low`, `high` and `level` must be finite");
    require(!l.low.is_given || !l.high.is_given || l.low.value != l.high.value, "`low` and `high` must differ");
    require(l.size > 0 && l.spacing > 0 && std::isfinite(l.size + l.spacing + length(l.center)),
            "`size` and `spacing` must be finite and above zero, and `center` finite");
    require(l.count <= 1U << 16U, "`count` must be at most 65536");
    require(l.width > 0 && l.point_size > 0, "`width` and `point_size` must be above zero");
    require(std::isfinite(length(l.seeds_from) + length(l.seeds_to)), "`seeds_from` and `seeds_to` must be finite");
}

void Drawing::set_data(const FieldData& data) {
    if (!is_given(data)) throw refusal("it has no `data`");
    if (data.numbers.lanes != description.data.numbers.lanes) throw refusal("the new data has another number of lanes");
    check(data);
    description.data = data;
}

void Drawing::bind(core::Bindings& bindings, const Tunables& tunables) {
    if (!bindings_.empty()) return;
    bindings.reconcile();
    std::string stem = name() + '_' + to_string(kind());
    std::ranges::replace_if(
        stem, [](char c) { return c == '.' || c == ' ' || c == '='; }, '_');
    std::string prefix = "fields." + stem + '_';
    const auto is_taken = [&](const Tunable& other) { return !other.retired && other.name.starts_with(prefix); };
    for (int n = 2; std::ranges::any_of(tunables.all(), is_taken); ++n) prefix = fmt::format("fields.{}{}_", stem, n);
    const auto add = [&](const std::string& member, detail::Variable variable, double last) {
        bindings_.push_back(bindings.add(prefix + member, variable, 0, last));
    };
    FieldLook& own = description.look;
    if (kind() <= FieldKind::slice && shape().z > 1) {
        add("axis", &own.axis, 2);
        add("at", &own.at, 1);
    }
    if (kind() == FieldKind::volume) {
        add("density", &own.density, 50);
        for (unsigned i = 0; i < FieldLook::opacity_points; ++i) add(fmt::format("opacity{}", i), &own.opacity[i], 1);
    }
    if (kind() == FieldKind::isosurface && std::abs(own.level) < 1e38) add("level", &own.level, 0);
}

uint3 Drawing::shape() const {
    const auto side = [](int size) { return static_cast<unsigned>(std::max(size, 1)); };
    return {side(description.shape.x), side(description.shape.y), side(description.shape.z)};
}

kernels::GridBox Drawing::box() const {
    const float3 cells = to_float3(shape());
    const float cell = look().size / std::max({cells.x, cells.y, cells.z});
    return {look().center - cells * (cell / 2), cell};
}

void Drawing::prepare() {
    check_look();
    const FieldLook& l = look();
    const bool is_ramp = description.ramp || !has_color_map();
    const auto [cold, hot] = description.ramp.value_or(std::pair(l.color, l.color));
    std::vector<float> key{static_cast<float>(l.map), is_ramp ? 1.0F : 0.0F, cold.x, cold.y, cold.z};
    for (const float opacity : l.opacity) key.push_back(clamp(opacity, 0.0F, 1.0F));
    if (key == table_key_) return;
    colors = color_table(l.map);
    std::vector<float4> table;
    const std::span opacities = std::span(key).last(FieldLook::opacity_points);
    for (std::size_t i = 0; i < colors.size(); ++i) {
        const float share = static_cast<float>(i) / 255, place = share * (FieldLook::opacity_points - 1);
        const std::size_t point = std::min<std::size_t>(static_cast<std::size_t>(place), FieldLook::opacity_points - 2);
        table.push_back(with_w(is_ramp ? mix(cold, hot, share) : core::from_srgb(colors[i]),
                               mix(opacities[point], opacities[point + 1], place - static_cast<float>(point))));
    }
    table.push_back(with_w(core::from_srgb(nan_color), 1));
    table_.write(0, table);
    table_key_ = std::move(key);
}

kernels::FieldArray Drawing::array(const FieldData& data) const {
    if (!is_given(data)) return {{}, 0, shape()};
    check(data);  // The program may have freed its memory since.
    const char* first = static_cast<const char*>(data.numbers.first);
    if (data.buffer.state)
        first =
            services_.buffers.address(*data.buffer.state, interop::range_of(data.buffer), false) + data.offset_bytes;
    return {{first, static_cast<unsigned>(data.numbers.stride_bytes), scene::column_type(data.numbers.scalar)},
            data.numbers.lanes,
            shape()};
}

void Drawing::set_range(double least, double greatest) {
    if (least > greatest) least = greatest = 0;
    // A constant field is at one end of a range that reaches zero.
    if (least == greatest)
        std::tie(least, greatest) = std::pair(std::min(least, 0.0), least == 0 ? 1 : std::max(least, 0.0));
    const FieldLook& l = look();
    low = l.low.is_given ? l.low.value : least;
    high = l.high.is_given ? l.high.value : greatest;
    if (low < high || (l.low.is_given && l.high.is_given)) return;
    // All of the data is beyond the one limit that was given.
    if (l.low.is_given) high = low + std::max(std::abs(low), 1.0);
    if (l.high.is_given) low = high - std::max(std::abs(high), 1.0);
}

kernels::Scale Drawing::find_range(const kernels::FieldArray& field) {
    kernels::RangeKeys keys{};
    if (!look().low.is_given || !look().high.is_given) {
        run("fields/colors.cu", "find_range", std::min<std::size_t>(field.count(), range_threads),
            kernels::RangeArgs{field, keys_.zeroed()});
        keys = keys_.read(0, 1)[0];
    }
    has_nan = keys.has_nan != 0;
    keys.high != 0 ? set_range(value_of(~keys.inverted_low), value_of(keys.high)) : set_range(1, 0);
    // Halved, since the difference of two finite doubles can overflow.
    return {low, 0.5 / (high / 2 - low / 2)};
}

void Drawing::write_levels(kernels::Cells cells, const interop::Pool<kernels::Level>& levels) {
    const kernels::FieldArray field = array(description.data);
    run("fields/colors.cu", "find_levels", levels.size(),
        kernels::LevelArgs{field, cells, find_range(field), levels.out()});
}

void Drawing::bind_table(gl::PassContext& context) const {
    context.bind_buffer(gl::slot::color_map_unit, GL_RGBA32F, table_.gl_name());
}

bool Drawing::is_drawn_in(Stage stage) const {
    return stage == Stage::gbuffer && has_box() && look().axes;
}

void Drawing::draw(gl::PassContext& context, Stage stage, const scene::View& /*view*/, Pictures /*pictures*/) const {
    if (!Drawing::is_drawn_in(stage)) return;
    const float3 corner = box().low, size = box_size();
    context.use("glyphs.glsl", {}, "#define BOX\n");
    context.gl.Uniform1f(0, 1.5F);
    context.gl.Uniform3f(2, corner.x, corner.y, corner.z);
    context.gl.Uniform3f(3, size.x, size.y, size.z);
    context.draw(GL_TRIANGLES, 12 * 6);
}

}  // namespace fields
}  // namespace heddle
