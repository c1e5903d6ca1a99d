#pragma once

#include <heddle/lighting.h>

#include "scene/anchor.h"

namespace heddle::detail {

/// A light that `Engine::add_light` added.
struct LightState {
    Light light;
    std::unique_ptr<scene::Anchor> anchor = {};  ///< If set, the light's position and direction are relative to it.
};

}  // namespace heddle::detail

namespace heddle::scene {

using Lights = std::vector<std::shared_ptr<detail::LightState>>;

/// A light as one frame has it.
struct FrameLight {
    Light light;
    const Anchor* anchor = nullptr;
    int first_layer = -1;    ///< Of the lights' shadow maps, or -1 if it has none.
    float shadow_slope = 0;  ///< The tangent of half a map's field of view.
    bool has_cube = false;   ///< Whether it has six maps, around the world's axes, or one along its own.
};

}  // namespace heddle::scene
