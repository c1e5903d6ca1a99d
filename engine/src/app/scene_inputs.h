#pragma once

#include <heddle/input.h>

#include "systems/scene_file.h"

namespace heddle::app {

/// The mouse as a one-file scene's kernels get it.
inline Mouse describe_mouse(const Input& input, const Camera& camera, const systems::View& view,
                            const std::vector<systems::Drawing>& drawings) {
    const float2 size{static_cast<float>(view.size.width), static_cast<float>(view.size.height)},
        across = input.mouse / size;
    Mouse mouse{};
    mouse.pixel = input.mouse;
    mouse.uv = across;
    for (const systems::Drawing& drawing : drawings) {
        if (drawing.kind != systems::Drawing::Kind::image) continue;
        const float4 place = systems::fit_image(drawing.image_size, view.size);
        mouse.uv = (input.mouse - float2{place.x, place.y}) / float2{place.z, place.w};
    }
    const float3 ahead =
        view.forward + view.right * ((2 * across.x - 1) * view.slope.x) + view.up * ((1 - 2 * across.y) * view.slope.y);
    mouse.ray = normalize(ahead);
    mouse.world = view.eye + ahead * length(camera.target - camera.eye);
    mouse.over = !input.mouse_taken && across.x >= 0 && across.x < 1 && across.y >= 0 && across.y < 1;
    mouse.left = mouse.over && input.held(MouseButton::left);
    mouse.right = mouse.over && input.held(MouseButton::right);
    return mouse;
}

}  // namespace heddle::app
