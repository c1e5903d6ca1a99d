#pragma once

#include <heddle/vector_types.h>

namespace heddle::kernels {

inline constexpr unsigned max_lods = 16;
/// A faded object uses only the first of a model's LODs, so that all of a batch's counters fit in 64.
inline constexpr unsigned max_faded_lods = 14;

/// The culling settings of a batch: objects that share a model and a look, and so share their lists and draws.
struct Batch {
    float errors[max_lods];  ///< By LOD: its error divided by the model's radius. Infinite past the last LOD.
    /// The model's bounding sphere. For characters it is added to that of the pose, unless its radius is negative.
    float4 sphere;
    unsigned casts_shadows, is_skinned;
    unsigned has_lines, has_points;  ///< The bounds leave out their width on screen.
    unsigned coarsest_lod;           ///< The last that a lack of room for skinned vertices may force on it.
};

}  // namespace heddle::kernels
