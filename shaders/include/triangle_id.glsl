// The visibility buffer is kept in G-buffer texels: one with bit 31 set holds a triangle's id, until resolve.glsl runs.
uvec4 pack_id(uint id) { return uvec4(1u << 31, id, 0u, 0u); }
bool is_id(uvec4 pixel) { return pixel.x >> 31 != 0u; }
