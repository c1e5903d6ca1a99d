// Merges the result of opaque splatting (cuda/kernels/particles/nearest.cu) into GL's depths and G-buffer.
#include "../include/merge.glsl"
#include "../include/nearest.glsl"
