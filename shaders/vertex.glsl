// The normal of a Vertex; cuda/include/heddle/vertex.h packs it.
vec3 unpack_normal(uint bits) {
    vec2 p = vec2(ivec2(bits & 2047u, bits >> 11 & 2047u) - 1023) / 1023.0;
    float height = 1.0 - abs(p.x) - abs(p.y);
    p += mix(vec2(-1.0), vec2(1.0), greaterThanEqual(p, vec2(0.0))) * min(height, 0.0);
    return vec3(p, height);
}

// A Transform is three rows, which GLSL holds as the columns of a mat3x4: so vectors multiply from the left.
vec3 transform_normal(mat3x4 rows, vec3 normal) {
    vec3 a = rows[0].xyz, b = rows[1].xyz, c = rows[2].xyz;
    vec3 turned = normal * mat3(cross(b, c), cross(c, a), cross(a, b));
    return turned / dot(a, cross(b, c));
}
