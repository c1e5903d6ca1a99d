// The G-buffer: one RGBA32UI texel, 16 bytes, holds the Appearance of a pixel's opaque surface for deferred lighting.
// Colours are stored as square roots, which spends more steps on the darks. Normals are octahedral.
//     Word | Fields, from bit 0 up, with their widths in bits
//     x    | base_color r 10, g 10, b 10 | is_unlit 1 | 1 that marks a triangle's id instead (triangle_id.glsl)
//     y    | normal x 12, y 12           | occlusion 8. A normal's x stops at 4094, and 4095 marks an exact colour
//     z    | smooth_normal x 8, y 8      | metallic 8 | roughness 8
//     w    | glow r 9, g 9, b 9          | their shared exponent 4, biased by 7, so that this word is never 0
//          | 1 that says that the pixel has more in a second G-buffer (lobes.glsl)
struct Appearance {
    vec3 base_color;
    float metallic, roughness, occlusion;
    vec3 normal;
    vec3 smooth_normal;  // Before any normal map.
    vec3 glow;
    bool is_unlit;
};

// Octahedral encoding (Cigolle et al., "A Survey of Efficient Representations for Independent Unit Vectors", 2014):
// projects a unit vector onto an octahedron, whose lower half is folded out to fill the square from 0 to 1.
vec2 oct_encode(vec3 n) {
    vec2 p = n.xy / (abs(n.x) + abs(n.y) + abs(n.z));
    if (n.z < 0.0) p = (1.0 - abs(p.yx)) * mix(vec2(-1.0), vec2(1.0), greaterThanEqual(p, vec2(0.0)));
    return p * 0.5 + 0.5;
}

vec3 oct_decode(vec2 square) {
    vec2 p = square * 2.0 - 1.0;
    float height = 1.0 - abs(p.x) - abs(p.y);
    return normalize(vec3(p + mix(vec2(-1.0), vec2(1.0), greaterThanEqual(p, vec2(0.0))) * min(height, 0.0), height));
}

uvec4 pack_gbuffer(Appearance a) {
    uvec3 color = uvec3(sqrt(clamp(a.base_color, 0.0, 1.0)) * 1023.0 + 0.5);
    uvec3 normal = uvec3(vec3(oct_encode(a.normal), clamp(a.occlusion, 0.0, 1.0)) * vec3(4094.0, 4094.0, 255.0) + 0.5);
    vec3 root = sqrt(clamp(a.glow, 0.0, 6e4));
    float exponent = ceil(log2(max(max(root.r, root.g), max(root.b, 0.01))));
    uvec3 glow = uvec3(min(root * exp2(-exponent), 1.0) * 511.0 + 0.5);
    return uvec4(color.r | color.g << 10 | color.b << 20 | uint(a.is_unlit) << 30,
                 normal.x | normal.y << 12 | normal.z << 24,
                 packUnorm4x8(vec4(oct_encode(a.smooth_normal), a.metallic, a.roughness)),
                 glow.r | glow.g << 9 | glow.b << 18 | uint(exponent + 7.0) << 27);
}

// A colour that stands for data. It reaches the screen as it is, with no light, fog, exposure or tone map.
uvec4 pack_exact(vec3 color, vec3 normal) {
    return pack_gbuffer(Appearance(color, 0.0, 1.0, 1.0, normal, normal, vec3(0.0), true)) | uvec4(0u, 4095u, 0u, 0u);
}

bool is_exact(uvec4 bits) { return (bits.y & 4095u) == 4095u; }

Appearance unpack_gbuffer(uvec4 bits) {
    vec3 color = vec3(bits.xxx >> uvec3(0, 10, 20) & 1023u) / 1023.0;
    vec3 glow = vec3(bits.www >> uvec3(0, 9, 18) & 511u) * (exp2(float(bits.w >> 27 & 15u) - 7.0) / 511.0);
    vec4 small = unpackUnorm4x8(bits.z);
    return Appearance(color * color, small.z, small.w, float(bits.y >> 24) / 255.0,
                      oct_decode(vec2(bits.yy >> uvec2(0, 12) & 4095u) / 4094.0), oct_decode(small.xy), glow * glow,
                      bits.x >> 30 != 0u);
}
