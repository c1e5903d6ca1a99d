// Moves the shadow views of attached lights from the origin to where those lights are in this frame, which only the
// device knows. shaders/passes/attach_lights.glsl does the same for the lights themselves.
#include <heddle/kernel.cuh>

#include "anchor_args.h"

// One thread moves one view.
extern "C" __global__ void anchor_views(kernels::AnchorArgs a) {
    for (auto i : items(a.anchors.size)) {
        const kernels::ViewAnchor anchor = a.anchors[i];
        const float3 eye = transform_point(a.transforms[anchor.object], anchor.offset);
        if (a.raster_views.size > 0) a.raster_views[anchor.view].projection.eye = eye;
        if (a.cull_views.size == 0) continue;
        a.cull_views[anchor.view].projection.eye = eye;
        translate(a.cull_views[anchor.view].frustum, eye);
    }
}
COST(anchor_views, .bytes = sizeof(Transform) + sizeof(kernels::Frustum), .operations = 40);
