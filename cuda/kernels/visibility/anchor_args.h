#pragma once

#include "../raster/raster_args.h"

namespace heddle::kernels {

/// A shadow view whose light is attached to an object.
struct ViewAnchor {
    unsigned view, object;
    float3 offset;  ///< Of the light, in the object's coordinates.
};

/// The arguments of `anchor_views`. Either table of views may be empty.
struct AnchorArgs {
    Span<const ViewAnchor> anchors;
    Span<const Transform> transforms;
    Span<CullView> cull_views;
    Span<RasterView> raster_views;
};

}  // namespace heddle::kernels
