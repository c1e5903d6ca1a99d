// The low bits of a draw's `material_and_flags`; engine/src/visibility/draw_list.cpp sets them.
const uint is_mirrored = 1u, is_flat = 2u, has_tangents = 4u, is_unlit = 8u, has_no_faces = 16u, is_double_sided = 32u,
           winds_either_way = 64u;

uint material_in(uint material_and_flags) { return material_and_flags >> 7; }
