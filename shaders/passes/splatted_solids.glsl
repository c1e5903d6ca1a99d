// Merges the result of opaque splatting (cuda/kernels/particles/nearest.cu) into the G-buffer and the depth buffer.
#include "../include/merge.glsl"
#include "../include/nearest.glsl"
