// Where images and plots go in the picture.
#pragma once

#include <heddle/input.h>

#include <algorithm>
#include <cmath>

#include "fields/plane.h"

namespace heddle::fields {

using Drawings = std::span<const std::shared_ptr<Drawing>>;

/// The size of the text of legends and axes, in pixels. Their margins are multiples of it.
inline float text_size(Size picture) {
    return std::max(std::round(static_cast<float>(std::min(picture.height, picture.width)) / 55), 12.0F);
}

/// Whether there is room for legends and axes. A small picture is left to the data.
inline bool is_annotated(Size picture) {
    return picture.width >= 400 && picture.height >= 240;
}

inline const Plane* as_image(const Drawing& drawing) {
    return drawing.kind() == FieldKind::image ? static_cast<const Plane*>(&drawing) : nullptr;
}

/// Places each image and plot. If `is_flat`, they share the whole picture. Otherwise plots go in its corner.
void lay_out(Drawings drawings, Size picture, bool is_flat);

/// The wheel zooms the image under the pointer, and the middle button moves it. This also sets each image's `probe`.
void steer_images(Drawings drawings, const Input& input);

}  // namespace heddle::fields
