// Merges the software rasteriser's visibility buffer into GL's depths and G-buffer, as triangle ids.
#include "../include/merge.glsl"
#include "../include/triangle_id.glsl"

float depth_in(uvec2 word) { return uintBitsToFloat(word.y); }
uvec4 gbuffer_in(uvec2 word) { return pack_id(word.x); }
