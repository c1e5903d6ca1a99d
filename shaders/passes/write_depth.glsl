// A full-screen triangle that copies a texture to the depth buffer, or with CLEARS, clears that.
#include "../include/bindings.glsl"

#ifdef VERTEX_SHADER
void main() { gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0, 0.0, 1.0); }
#elif defined(CLEARS)
void main() {}
#else
layout(binding = depth_unit) uniform sampler2D depths;

void main() { gl_FragDepth = texelFetch(depths, ivec2(gl_FragCoord.xy), 0).x; }
#endif
