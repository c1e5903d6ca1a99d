// Meshes of simple shapes, centred on the origin, with normals and texture coordinates. Sizes are in metres. These need
// no engine. Each throws unless its sizes are finite and above zero.
#pragma once

#include <heddle/mesh.h>

namespace heddle {

/// `size` is from side to side. Each face has the whole texture.
HEDDLE_API Mesh make_box(float3 size = {1, 1, 1});
/// It lies in x and z, and faces up.
HEDDLE_API Mesh make_plane(float2 size = {1, 1});
/// `sides` is the number of segments around it, from 3 to 4,096.
HEDDLE_API Mesh make_sphere(float radius = 0.5F, unsigned sides = 32);
/// Its axis is y, and its ends are closed.
HEDDLE_API Mesh make_cylinder(float radius = 0.5F, float height = 1, unsigned sides = 32);

}  // namespace heddle
