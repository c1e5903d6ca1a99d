// Materials and their textures. The layout is asserted in engine/src/render/mesh_pass.cpp.
struct Material {
    vec4 base_color;
    vec3 emissive;
    float metallic;
    float roughness;
    int base_color_texture;
    int emissive_texture;
};

layout(std430, binding = 1) readonly buffer Materials { Material materials[]; };

layout(binding = 8) uniform sampler2DArray texture_classes[6];

// `place` is a size class and a layer, or -1 for none. Gradients are explicit, so that this works in divergent
// branches and in compute passes.
vec4 sample_texture(int place, vec2 uv, vec2 uv_dx, vec2 uv_dy) {
    vec3 at = vec3(uv, place & 0xFFFF);
#ifdef HAS_TEXTURE_CLASS_0
    if (place >> 16 == 0) return textureGrad(texture_classes[0], at, uv_dx, uv_dy);
#endif
#ifdef HAS_TEXTURE_CLASS_1
    if (place >> 16 == 1) return textureGrad(texture_classes[1], at, uv_dx, uv_dy);
#endif
#ifdef HAS_TEXTURE_CLASS_2
    if (place >> 16 == 2) return textureGrad(texture_classes[2], at, uv_dx, uv_dy);
#endif
#ifdef HAS_TEXTURE_CLASS_3
    if (place >> 16 == 3) return textureGrad(texture_classes[3], at, uv_dx, uv_dy);
#endif
#ifdef HAS_TEXTURE_CLASS_4
    if (place >> 16 == 4) return textureGrad(texture_classes[4], at, uv_dx, uv_dy);
#endif
#ifdef HAS_TEXTURE_CLASS_5
    if (place >> 16 == 5) return textureGrad(texture_classes[5], at, uv_dx, uv_dy);
#endif
    return vec4(1.0);
}
