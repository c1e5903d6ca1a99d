// Places the viewer's model, camera and lights.
#pragma once

#include <heddle/engine.h>

namespace cli {

/// Puts the first copy at the origin. Returns the bounds of them all.
heddle::Bounds arrange_in_grid(const heddle::Instances& copies, const heddle::Bounds& one);

void frame_in_view(heddle::Engine& engine, const heddle::Bounds& bounds, bool is_crowd);

/// Poses one of the file's cameras. `playback` is the first copy's.
heddle::Camera camera_of(const heddle::Attached<heddle::Camera>& attached, const heddle::Playback& playback,
                         const heddle::Bounds& bounds);

/// The exposure at which the file's lights, which are in candela and lux, do not burn the model out. It is at most 1.
float exposure_for(const heddle::Model& model);

/// Chooses daylight, an environment, or the file's own lights. Shadows reach just past `bounds` from `eye`.
heddle::Lighting lighting_for(const heddle::Model& model, const heddle::Playback& playback,
                              const heddle::Bounds& bounds, heddle::float3 eye,
                              const std::shared_ptr<const heddle::Environment>& environment);

void apply_environment(heddle::Lighting& lighting, const std::shared_ptr<const heddle::Environment>& environment);

}  // namespace cli
