#pragma once

#include "fields/panels.h"
#include "frame/hud_list.h"

namespace heddle::frame {

struct AnnotatedScene {
    fields::Drawings drawings;
    const scene::CameraView& camera;
    std::optional<uchar4> background;
    bool is_flat;  ///< It has only images and plots.
};

/// Adds what makes fields readable: legends, axes with their ticks, plots, and the value under the pointer.
void annotate(HudList& hud, const AnnotatedScene& scene);

}  // namespace heddle::frame
