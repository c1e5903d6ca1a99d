#include "visibility/light_shadows.h"

#include <bit>

namespace heddle::visibility {
namespace {

/// How far past a map's own field of view its filter and its normal offset can read.
constexpr float face_margin_texels = 5;
constexpr float no_range = 1e18F;

float range_of(const Light& light) {
    return light.range > 0 ? std::min(light.range, no_range) : no_range;
}

/// The host does not know which way an attached light points, and a wide cone would stretch one map too far.
bool needs_cube(const scene::FrameLight& each) {
    const Light& light = each.light;
    return light.kind != Light::Kind::spot || each.anchor != nullptr ||
           !(light.outer_radians < pi / 3 && length(light.direction) > 0);
}

/// A view from the origin. shaders/include/shadow.glsl chooses the same axes.
scene::CameraView look_along(float3 forward, const scene::FrameLight& each, int side) {
    return {{.eye = {},
             .target = forward,
             .fov_radians = 2 * std::atan(each.shadow_slope),
             .near_distance = each.light.shadow_near,
             .up = std::abs(forward.y) < 0.99F ? float3{0, 1, 0} : float3{1, 0, 0}},
            {side, side}};
}

/// Whether a pyramid from the light may reach into the camera's frustum.
bool may_be_seen(const scene::CameraView& face, const Light& light, const kernels::Frustum& seen) {
    return std::ranges::all_of(seen.planes, [&](float4 plane) {
        const float3 inwards = xyz(plane);
        const float reach = dot(inwards, face.forward) +
                            (std::abs(dot(inwards, face.right)) + std::abs(dot(inwards, face.up))) * face.slope.x;
        return dot(inwards, light.position) + plane.w + std::max(reach, 0.0F) * range_of(light) >= 0;
    });
}

scene::View view_of(const scene::CameraView& face, const scene::FrameLight& each, std::size_t index, int layer) {
    const float3 position = each.anchor != nullptr ? float3{} : each.light.position;
    scene::View view{.frustum = face.frustum(),
                     .projection = face.projection(),
                     .target = layer,
                     .to_clip = {with_w(face.right / face.slope.x, 0),
                                 with_w(face.up / face.slope.y, 0),
                                 {0, 0, 0, face.near_distance},
                                 with_w(face.forward, 0)},
                     .light = static_cast<int>(index),
                     .anchor = each.anchor != nullptr ? static_cast<int>(each.anchor->index()) : -1,
                     .offset = each.light.position};
    view.frustum.planes[4] = with_w(-face.forward, range_of(each.light));
    kernels::translate(view.frustum, position);
    view.projection.eye = position;
    view.projection.is_lamp = true;
    return view;
}

}  // namespace

// A light matters by how bright it is at the camera. One that has maps is favoured, so that shadows do not flicker.
std::vector<std::size_t> LightShadows::rank(std::span<const scene::FrameLight> lights, const scene::CameraView& camera,
                                            float3 focus) const {
    const kernels::Frustum seen = camera.frustum();
    std::vector<float> scores(lights.size());
    std::vector<std::size_t> order;
    for (std::size_t i = 0; i < lights.size(); ++i) {
        const Light& light = lights[i].light;
        const float3 position = lights[i].anchor != nullptr ? focus : light.position, offset = position - camera.eye;
        scores[i] =
            std::max({light.intensity.x, light.intensity.y, light.intensity.z}) / std::max(dot(offset, offset), 1e-12F);
        if (light.casts_shadow && light.kind != Light::Kind::directional && scores[i] > 0 &&
            kernels::intersects(seen, with_w(position, range_of(light))))
            order.push_back(i);
    }
    for (const Slot& slot : slots_) {
        if (slot.light && *slot.light < scores.size()) scores[*slot.light] *= 1.5F;
    }
    std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) { return scores[a] > scores[b]; });
    return order;
}

void LightShadows::assign_slots(const std::vector<std::size_t>& chosen) {
    if (chosen.size() > slots_.size()) {
        slots_.resize(std::bit_ceil(chosen.size()));
        forget();
    }
    for (Slot& slot : slots_) {
        if (slot.light && std::ranges::count(chosen, *slot.light) == 0) slot.light.reset();
    }
    for (const std::size_t light : chosen) {
        const auto has = [](std::optional<std::size_t> wanted) {
            return [wanted](const Slot& slot) { return slot.light == wanted; };
        };
        if (std::ranges::none_of(slots_, has(light))) std::ranges::find_if(slots_, has(std::nullopt))->light = light;
    }
}

void LightShadows::plan(std::span<scene::FrameLight> lights, const scene::CameraView& camera, float3 focus,
                        Budget budget, std::vector<scene::View>& views) {
    std::vector<std::size_t> chosen;
    for (const std::size_t i : rank(lights, camera, focus)) {
        const std::size_t faces = needs_cube(lights[i]) ? 6 : 1;
        if (chosen.size() == budget.lights || faces > budget.views) break;
        budget.views -= faces;
        chosen.push_back(i);
    }
    assign_slots(chosen);

    constexpr std::array<float3, 6> axes{{{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}};
    const kernels::Frustum seen = camera.frustum();
    const auto side = static_cast<float>(budget.side);
    for (std::size_t s = 0; s < slots_.size(); ++s) {
        if (!slots_[s].light) continue;
        const std::size_t index = *slots_[s].light;
        scene::FrameLight& each = lights[index];
        const Light& light = each.light;
        each.first_layer = static_cast<int>(6 * s);
        each.has_cube = needs_cube(each);
        each.shadow_slope = (each.has_cube ? 1 : std::tan(std::max(light.outer_radians, 0.01F))) * side /
                            (side - 2 * face_margin_texels);
        const float3 direction = each.has_cube ? float3{} : normalize(light.direction);
        const std::array shape{light.position.x,
                               light.position.y,
                               light.position.z,
                               direction.x,
                               direction.y,
                               direction.z,
                               light.range,
                               light.shadow_near,
                               each.shadow_slope,
                               side,
                               each.anchor != nullptr ? static_cast<float>(each.anchor->index()) : -1};
        if (std::exchange(slots_[s].shape, shape) != shape) std::fill_n(drawn_.begin() + each.first_layer, 6, false);
        for (std::size_t face = 0; face < (each.has_cube ? 6U : 1U); ++face) {
            const scene::CameraView along = look_along(each.has_cube ? axes[face] : direction, each, budget.side);
            if (each.anchor != nullptr || may_be_seen(along, light, seen))
                views.push_back(view_of(along, each, index, each.first_layer + static_cast<int>(face)));
        }
    }
}

void LightShadows::note_drawn(std::span<const scene::View> views) {
    for (const scene::View& view : views) drawn_[static_cast<std::size_t>(view.target)] = true;
}

}  // namespace heddle::visibility
