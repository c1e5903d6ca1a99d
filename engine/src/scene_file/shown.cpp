#include "scene_file/shown.h"

#include <algorithm>

#include "core/type_fields.h"
#include "fields/glyphs.h"

namespace heddle::scene_file {
namespace {

using detail::SceneItem, detail::SceneItemKind;

std::shared_ptr<interop::Storage> make_grid_indices(interop::BufferManager& manager, const SceneItem& grid) {
    const auto columns = static_cast<unsigned>(grid.extent[0]), rows = static_cast<unsigned>(grid.extent[1]);
    const std::size_t size_bytes = std::size_t{columns - 1} * (rows - 1) * 6 * sizeof(unsigned);
    auto buffer =
        manager.create("a grid's indices", size_bytes, interop::Role::graphics, detail::element_type<unsigned>());
    std::vector<unsigned> indices;
    for (unsigned row = 0; row + 1 < rows; ++row) {
        for (unsigned i = row * columns; i + 1 < (row + 1) * columns; ++i)
            indices.insert(indices.end(), {i, i + columns, i + 1, i + 1, i + columns, i + columns + 1});
    }
    manager.write(*buffer, {0, size_bytes}, indices.data());
    return buffer;
}

FieldKind field_kind(SceneItemKind kind) {
    if (kind == SceneItemKind::points) return FieldKind::points;
    if (kind == SceneItemKind::lines) return FieldKind::lines;
    if (kind == SceneItemKind::mesh || kind == SceneItemKind::grid) return FieldKind::mesh;
    if (kind == SceneItemKind::plot) return FieldKind::plot;
    // From the image to the streamlines, both have the same order.
    return static_cast<FieldKind>(static_cast<int>(kind) - static_cast<int>(SceneItemKind::image));
}

fields::Description describe(const Item& item, const ScenePlan& plan, const Buffers& buffers) {
    const auto data = [&](const std::string& name) {
        const std::string buffer = buffer_in(name);
        return fields::data_of(buffers.at(buffer), *plan.buffers.at(buffer).element,
                               name.substr(std::min(buffer.size() + 1, name.size())), true);
    };
    fields::Description field{{.kind = field_kind(item.kind), .look = item.field, .name = item.name}};
    if (field.kind == FieldKind::plot || field.kind <= FieldKind::streamlines) {
        const auto side = [&](int axis) { return static_cast<int>(item.extent[axis]); };
        field.shape = {side(0), side(1), side(2)};
        field.data = data(item.name);
        field.is_grey = field.data.numbers.lanes == 1 && field.data.numbers.scalar != Scalar::float64;
        return field;
    }
    const Look& look = item.look;
    field.look = {.map = look.map, .low = look.low, .high = look.high, .point_size = look.size, .lit = look.lit};
    if (look.width > 0) field.look.width = look.width;
    if (!item.values.empty()) field.name = item.values;
    field.data = data(field.kind == FieldKind::mesh ? item.values : item.name);
    if (field.kind == FieldKind::mesh) return field;

    const core::Type& element = *plan.buffers.at(buffer_in(item.name)).element;
    if (!item.values.empty()) {
        field.values = data(item.values);
    } else if (item.name == buffer_in(item.name) && element.role != core::TypeRole::vertex &&
               core::fields_of(element).size() == 4) {
        field.values = field.data;
        field.values.offset_bytes = core::fields_of(element)[3].offset_bytes;
        field.values.numbers.lanes = 1;
    }
    field.glows = glows(item);
    if (item.values.empty() && look.map == ColorMap::automatic && !look.low.is_given && !look.high.is_given) {
        field.ramp = {look.cold * look.brightness, look.hot * look.brightness};
        field.look.low = 0;
        field.look.high = 1;
    }
    return field;
}

}  // namespace

void Shown::add(const Item& item, const ScenePlan& plan, const Buffers& buffers, fields::Drawing::Services services,
                const Shown& earlier) {
    const Look& look = item.look;
    const auto add_glow = [&](interop::Storage& points) {
        const PointStyle style = item.kind == SceneItemKind::lines ? PointStyle::line : PointStyle::glow;
        batches.push_back({.points = &points,
                           .count = static_cast<unsigned>(points.used_bytes / sizeof(float4)),
                           .material = particles::PointMaterial::glowing(look.cold * look.brightness,
                                                                         look.hot * look.brightness, look.size, style),
                           .shares_its_buffer = true});
    };
    scene::MeshDrawable* mesh = nullptr;
    if (field_kind(item.kind) == FieldKind::mesh) {
        const MeshLook mesh_look{look.color, look.metallic, look.roughness, look.casts_shadow};
        auto made = std::make_unique<scene::MeshDrawable>(
            buffers.at(item.name),
            item.kind == SceneItemKind::grid ? make_grid_indices(services.buffers, item) : buffers.at(item.second),
            item.colors.empty() ? nullptr : buffers.at(item.colors), std::make_shared<MeshLook>(mesh_look));
        mesh = made.get();
        drawables.push_back(std::move(made));
        if (item.values.empty()) return;
    } else if (plan.is_direct(item)) {
        return add_glow(*buffers.at(item.name));
    }

    fields::Description field = describe(item, plan, buffers);
    field.colored = mesh;
    const auto is_same = [](const FieldData& a, const FieldData& b) {
        return a.buffer.state == b.buffer.state && a.offset_bytes == b.offset_bytes &&
               a.numbers.lanes == b.numbers.lanes;
    };
    std::shared_ptr<fields::Drawing> drawing;
    for (std::size_t i = 0; i < earlier.fields.size() && mesh == nullptr && !drawing; ++i) {
        const fields::Description& old = earlier.fields[i]->description;
        if (earlier.field_items[i].bytes == item.bytes && is_same(old.data, field.data) &&
            is_same(old.values, field.values) && std::ranges::count(fields, earlier.fields[i]) == 0)
            drawing = earlier.fields[i];
    }
    if (!drawing) drawing = fields::Drawing::make(services, std::move(field));
    if (drawing->description.glows) add_glow(static_cast<fields::Glyphs&>(*drawing).marks.storage());
    fields.push_back(std::move(drawing));
    field_items.push_back(item);
}

}  // namespace heddle::scene_file
