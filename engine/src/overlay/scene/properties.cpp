// Every value is kept in range here, since the next frame would refuse one that is not.
#include <algorithm>
#include <cmath>

#include "../panels.h"
#include "item.h"

namespace heddle::overlay {
namespace {

constexpr float far = 1e9F, degree = pi / 180;

bool drag(const char* label, float* values, int count, float speed, float low = -far, float high = far) {
    std::array<float, 3> edited{};
    std::copy_n(values, count, edited.begin());
    form_label(label);
    ImGui::PushID(label);
    const bool changed = ImGui::DragScalarN("##value", ImGuiDataType_Float, edited.data(), count, speed, &low, &high,
                                            "%.3g", ImGuiSliderFlags_NoRoundToFormat);
    ImGui::PopID();
    if (!changed || !std::isfinite(edited[0] + edited[1] + edited[2])) return false;
    for (int i = 0; i < count; ++i) values[i] = clamp(edited.at(static_cast<std::size_t>(i)), low, high);
    return true;
}

/// For a size or a strength, which may be of any magnitude.
bool drag_amount(const char* label, float& value, float low = 0) {
    return drag(label, &value, 1, std::max(value / 100, 0.001F), low);
}

void drag_direction(const char* label, float3& direction) {
    if (float3 edited = direction; drag(label, &edited.x, 3, 0.01F) && length(edited) > 1e-6F) direction = edited;
}

void drag_angle(const char* label, float& radians, float low, float high) {
    if (float degrees = radians / degree; drag(label, &degrees, 1, 0.3F, low / degree, high / degree))
        radians = degrees * degree;
}

void drag_range(const char* label, float2& range, float low) {
    const float before = range.x;
    if (!drag(label, &range.x, 2, std::max(std::abs(range.y) / 200, 0.001F), low)) return;
    if (range.x > range.y) range.x = range.y = range.x != before ? range.x : range.y;
}

bool check(const char* label, bool& value) {
    form_label(label);
    ImGui::PushID(label);
    const bool changed = ImGui::Checkbox("##value", &value);
    ImGui::PopID();
    return changed;
}

/// A colour of any brightness, as a hue and a strength.
bool edit_color(const char* label, float* rgb) {
    float strength = std::max({rgb[0], rgb[1], rgb[2]});
    std::array<float, 3> hue{1, 1, 1};
    for (std::size_t i = 0; strength > 0 && i < 3; ++i) hue.at(i) = rgb[i] / strength;
    form_label(label);
    ImGui::PushID(label);
    bool changed = ImGui::ColorEdit3("##hue", hue.data(), ImGuiColorEditFlags_NoInputs);
    ImGui::SameLine();
    ImGui::SetNextItemWidth(-0.01F);
    changed = ImGui::DragFloat("##strength", &strength, std::max(strength / 100, 0.002F), 0, far, "%.3g",
                               ImGuiSliderFlags_NoRoundToFormat) ||
              changed;
    ImGui::PopID();
    if (!changed || !std::isfinite(strength + hue[0] + hue[1] + hue[2])) return false;
    for (std::size_t i = 0; i < 3; ++i) rgb[i] = clamp(hue.at(i), 0.0F, 1.0F) * clamp(strength, 0.0F, far);
    return true;
}

Transform turn(float3 degrees) {
    const auto about = [](float3 axis, float angle) {
        return make_transform({}, rotation_about(axis, angle * degree));
    };
    return combine(about({0, 1, 0}, degrees.y), combine(about({1, 0, 0}, degrees.x), about({0, 0, 1}, degrees.z)));
}

void edit_transform(ObjectItem& item) {
    const Transform now = item.one().transform();
    float3 position = position_of(now);
    if (!std::isfinite(length(position))) return ImGui::TextDisabled("It has no transform, so it is not drawn.");
    const auto along = [&](float3 axis) { return std::max(length(transform_direction(now, axis)), 1e-9F); };
    float3 scale{std::copysign(along({1, 0, 0}), determinant(now)), along({0, 1, 0}), along({0, 0, 1})};
    const auto compose = [&] {
        return combine(make_transform(position), combine(turn(item.degrees), make_transform({}, {0, 0, 0, 1}, scale)));
    };
    const float3 x = xyz(now.x) / scale, y = xyz(now.y) / scale, z = xyz(now.z) / scale;
    if (const Transform typed = turn(item.degrees); length(xyz(typed.x) - x) + length(xyz(typed.y) - y) > 1e-3F)
        item.degrees =
            float3{std::asin(clamp(-y.z, -1.0F, 1.0F)), std::atan2(x.z, z.z), std::atan2(y.x, y.y)} / degree + 0.0F;
    if (drag("Position", &position.x, 3, std::max(length(scale), 0.1F) / 100)) item.one().set_position(position);
    bool changed = drag("Rotation", &item.degrees.x, 3, 0.5F);
    changed = drag("Scale", &scale.x, 3, length(scale) / 300) || changed;
    if (changed && std::abs(scale.x * scale.y * scale.z) > 0) item.one().set_transform(compose());
    if (bool is_visible = item.one().is_visible(); check("Visible", is_visible)) item.one().set_visible(is_visible);
}

void edit_material(ObjectItem& item) {
    const std::vector<std::string> names = item.group.info().material_names;
    if (names.empty()) return;
    const auto name_of = [&](std::size_t i) { return names[i].empty() ? "Material " + std::to_string(i) : names[i]; };
    form_label("Material");
    if (ImGui::BeginCombo("##material", name_of(item.material).c_str())) {
        for (std::size_t i = 0; i < names.size(); ++i) {
            if (selectable_text(name_of(i), &names[i], i == item.material)) item.material = i;
        }
        ImGui::EndCombo();
    }
    if (item.group.count() > 1) check("All copies", item.edits_all);
    const Instances target = item.edits_all ? item.group : item.one();
    Material material = item.one().material(item.material);
    const std::array changes{edit_color("Colour", &material.base_color.x),
                             drag("Metallic", &material.metallic, 1, 0.005F, 0, 1),
                             drag("Roughness", &material.roughness, 1, 0.005F, 0, 1),
                             edit_color("Emissive", &material.emissive.x),
                             drag("Clearcoat", &material.clearcoat, 1, 0.005F, 0, 1),
                             drag("Transmission", &material.transmission, 1, 0.005F, 0, 1)};
    if (std::ranges::count(changes, true) > 0) target.set_material(item.material, material);
    if (ImGui::Button("Reset the material")) target.reset_material(item.material);
}

void edit_light(Light& light) {
    edit_color("Intensity", &light.intensity.x);
    if (light.kind != Light::Kind::point) drag_direction("Direction", light.direction);
    if (light.kind == Light::Kind::directional) return;
    drag("Position", &light.position.x, 3, 0.02F);
    drag_amount("Range", light.range);
    if (light.kind == Light::Kind::spot) {
        drag_angle("Inner angle", light.inner_radians, 0, light.outer_radians);
        drag_angle("Outer angle", light.outer_radians, std::max(light.inner_radians, degree), pi / 2);
    }
    check("Shadow", light.casts_shadow);
}

void edit_sky(Lighting& lighting) {
    edit_color("Sun", &lighting.sun.x);
    drag_direction("Towards it", lighting.towards_sun);
    if (!lighting.environment) {
        edit_color("Zenith", &lighting.zenith.x);
        edit_color("Horizon", &lighting.horizon.x);
        edit_color("Ground", &lighting.ground.x);
    }
    drag("Fog", &lighting.fog_per_metre, 1, 0.0002F, 0, 10);
}

void edit_look(PointLook& look) {
    drag_amount("Brightness", look.brightness);
    for (Color& color : look.colors) {
        ImGui::PushID(&color);
        edit_color("Colour", &color.x);
        ImGui::PopID();
    }
    for (float& size : look.sizes) {
        ImGui::PushID(&size);
        drag_amount("Size", size);
        ImGui::PopID();
    }
}

void edit_emitter(const EmitterItem& item) {
    ParticlesOptions& options = item.system.options();
    Emitter& emitter = options.emitters.at(item.index);
    drag("Position", &emitter.position.x, 3, 0.02F);
    drag_direction("Direction", emitter.direction);
    drag_angle("Spread", emitter.spread_radians, 0, pi);
    drag_amount("Radius", emitter.radius);
    drag_range("Speed", emitter.speed, -far);
    drag_range("Life", emitter.life_seconds, 0.001F);
    if (emitter.rate) drag_amount("Rate", *emitter.rate);
    ImGui::TextDisabled("The whole system");
    drag("Gravity", &options.gravity.x, 3, 0.05F);
    drag_amount("Drag", options.drag);
    edit_look(options.look);
}

/// Null for any other item.
Light* light_of(Engine& engine, const Item& item) {
    if (const auto* added = std::get_if<SceneLight>(&item)) return &added->light();
    const auto* listed = std::get_if<ListedLight>(&item);
    if (listed == nullptr) return nullptr;
    if (listed->index >= engine.lighting().lights.size())
        throw Error(Blame::input, "use a light", "it has been removed");
    return &engine.lighting().lights[listed->index];
}

}  // namespace

std::optional<float3> place_of(Engine& engine, const Item& item) {
    std::optional<float3> place;
    if (const auto* object = std::get_if<ObjectItem>(&item)) place = object->one().position();
    if (const auto* emitter = std::get_if<EmitterItem>(&item)) {
        const Emitter& own = emitter->system.options().emitters.at(emitter->index);
        if (!own.surface && !emitter->system.is_attached(emitter->index)) place = own.position;
    }
    if (const auto* field = std::get_if<FieldView>(&item);
        field != nullptr && field->kind() >= FieldKind::slice && field->kind() <= FieldKind::streamlines)
        place = field->look().center;
    const auto* added = std::get_if<SceneLight>(&item);
    if (const Light* light = light_of(engine, item);
        light != nullptr && light->kind != Light::Kind::directional && (added == nullptr || !added->is_attached()))
        place = light->position;
    return place && std::isfinite(length(*place)) ? place : std::nullopt;
}

void move_to(Engine& engine, const Item& item, float3 place) {
    if (!(length(place) < far)) return;
    if (const auto* field = std::get_if<FieldView>(&item)) field->look().center = place;
    if (const auto* object = std::get_if<ObjectItem>(&item)) object->one().set_position(place);
    if (const auto* emitter = std::get_if<EmitterItem>(&item))
        emitter->system.options().emitters.at(emitter->index).position = place;
    if (Light* light = light_of(engine, item)) light->position = place;
}

void edit_properties(Engine& engine, Item& item) {
    if (auto* object = std::get_if<ObjectItem>(&item)) {
        if (const std::uint64_t first = 0, last = object->group.count() - 1; last > 0) {
            std::uint64_t index = object->index;
            form_label("Copy");
            if (ImGui::DragScalar("##copy", ImGuiDataType_U64, &index, 0.1F, &first, &last))
                object->index = std::min(index, last);
        }
        edit_transform(*object);
        edit_material(*object);
    }
    if (std::holds_alternative<SkyItem>(item)) edit_sky(engine.lighting());
    if (Light* light = light_of(engine, item)) edit_light(*light);
    if (const auto* emitter = std::get_if<EmitterItem>(&item)) edit_emitter(*emitter);
    if (const auto* points = std::get_if<Points>(&item)) edit_look(points->look());
    if (const auto* field = std::get_if<FieldView>(&item)) edit_field(*field);
}

}  // namespace heddle::overlay
