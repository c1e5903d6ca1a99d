// Whether GL's depth is this frame's. With DRAWS_ON_OVERFLOW, it is only if the software rasteriser ran out of room.
#ifdef DRAWS_ON_OVERFLOW
layout(binding = second_source_unit) uniform usamplerBuffer raster_totals;  // See cuda/kernels/raster/raster_args.h.
bool has_gl_drawn() { return texelFetch(raster_totals, 0).x != 0u; }
#else
bool has_gl_drawn() { return true; }
#endif
