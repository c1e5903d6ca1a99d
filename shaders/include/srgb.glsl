// The sRGB transfer function, from linear light to encoded values, and back.
vec3 to_srgb(vec3 linear) {
    return mix(linear * 12.92, 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, greaterThan(linear, vec3(0.0031308)));
}

vec3 from_srgb(vec3 encoded) {
    return mix(encoded / 12.92, pow((encoded + 0.055) / 1.055, vec3(2.4)), greaterThan(encoded, vec3(0.04045)));
}

// The same for premultiplied colours. Blending takes the encoded colour times alpha, so that is what is stored.
float weight_of(vec4 color) { return max(max(max(color.r, color.g), max(color.b, color.a)), 1e-6); }
vec4 to_srgb(vec4 linear) { return vec4(to_srgb(linear.rgb / weight_of(linear)) * weight_of(linear), linear.a); }
vec4 from_srgb(vec4 encoded) {
    return vec4(from_srgb(encoded.rgb / weight_of(encoded)) * weight_of(encoded), encoded.a);
}
