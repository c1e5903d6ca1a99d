// What glTF's specular, sheen, clearcoat and transmission extensions add to an Appearance. Shaders have it only with
// LOBES defined. For an opaque surface it goes into a second G-buffer, which is written and read only where it is
// needed.
//     Word | Fields, from bit 0 up, with their widths in bits
//     x    | square roots of f0 r 10, g 10, b 10
//     y    | square roots of sheen r 8, g 8, b 8 | sheen_roughness 8
//     z    | specular 8 | coat 8 | coat_roughness 8
//     w    | coat_normal x 16, y 16
#include "gbuffer.glsl"

struct Lobes {
    vec3 f0;         // Of the non-metal.
    float specular;  // The weight of its whole reflection.
    vec3 sheen;
    float sheen_roughness;
    float coat, coat_roughness;
    vec3 coat_normal;
    float transmission;
};

const Lobes no_lobes = Lobes(vec3(0.04), 1.0, vec3(0.0), 0.0, 0.0, 0.0, vec3(0.0, 0.0, 1.0), 0.0);

// The bit of the first G-buffer's word w that says that the second has this pixel's lobes.
const uint lobes_bit = 1u << 31;

uvec4 pack_lobes(Lobes lobes) {
    uvec3 f0 = uvec3(sqrt(lobes.f0) * 1023.0 + 0.5);
    return uvec4(f0.r | f0.g << 10 | f0.b << 20, packUnorm4x8(vec4(sqrt(lobes.sheen), lobes.sheen_roughness)),
                 packUnorm4x8(vec4(lobes.specular, lobes.coat, lobes.coat_roughness, 0.0)),
                 packUnorm2x16(oct_encode(lobes.coat_normal)));
}

Lobes unpack_lobes(uvec4 bits) {
    vec3 f0 = vec3(bits.xxx >> uvec3(0, 10, 20) & 1023u) / 1023.0;
    vec4 sheen = unpackUnorm4x8(bits.y), small = unpackUnorm4x8(bits.z);
    return Lobes(f0 * f0, small.x, sheen.rgb * sheen.rgb, sheen.a, small.y, small.z,
                 oct_decode(unpackUnorm2x16(bits.w)), 0.0);
}
