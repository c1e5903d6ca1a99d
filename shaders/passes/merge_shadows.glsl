// Merges GL's shadow map and those that kernels drew, for one shadow view, keeping the depth nearer to the light.
#include "../include/bindings.glsl"
#include "../include/overflow.glsl"
layout(local_size_x = 16, local_size_y = 16) in;
layout(
    location = 0) uniform ivec4 first;  // The corner of the part that is used, the layer, and the view's first texel.
layout(binding = kernel_pixels_unit) uniform samplerBuffer rasterised;
layout(binding = source_unit) uniform samplerBuffer second;
layout(binding = shadow_maps_unit) uniform sampler2DArray shadow_maps;
layout(binding = target_image) writeonly uniform image2DArray merged;

void main() {
    ivec3 texel = first.xyz + ivec3(gl_GlobalInvocationID);
    int side = textureSize(shadow_maps, 0).x;
    if (max(texel.x, texel.y) >= side) return;
    int at = first.w + texel.y * side + texel.x;
    float by_kernels = texelFetch(rasterised, at).x;
#ifdef HAS_SECOND
    by_kernels = max(by_kernels, texelFetch(second, at).x);
#endif
    float by_gl = has_gl_drawn() ? texelFetch(shadow_maps, texel, 0).x : 0.0;
    imageStore(merged, texel, vec4(max(by_gl, by_kernels)));
}
