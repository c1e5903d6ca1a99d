// Copies a volume's levels from the buffer that a kernel wrote into the 3D texture that rays sample.
// One invocation copies one column of voxels along z.
#include "../include/bindings.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = drawable_unit) uniform isamplerBuffer levels;  // Four in each texel.
layout(binding = target_image, r16_snorm) uniform writeonly image3D voxels;

void main() {
    ivec3 size = imageSize(voxels), at = ivec3(gl_GlobalInvocationID.xy, 0);
    if (at.x >= size.x || at.y >= size.y) return;
    for (; at.z < size.z; ++at.z) {
        int i = (at.z * size.y + at.y) * size.x + at.x;
        ivec4 four = texelFetch(levels, i >> 2);
        ivec2 two = (i & 2) == 0 ? four.xy : four.zw;
        imageStore(voxels, at, vec4(float((i & 1) == 0 ? two.x : two.y) / 32767.0));
    }
}
