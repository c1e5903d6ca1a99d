// Draws spheres into one shadow view. Each is a disc through its centre that faces the light and just hides it.
#include "../include/point_batch.glsl"

#ifdef VERTEX_SHADER
#include "../include/quad.glsl"
#include "../include/shadow_view.glsl"

out vec2 offset;

void main() {
    Point point = fetch_point(gl_VertexID / 6);
    float radius = sample_ramp(point.w).w / 2.0;
    vec3 facing = frame.towards_sun;
    if (shadow_light >= 0) {
        facing = lights[shadow_light].from_eye - point.from_eye;
        float open = 1.0 - radius * radius / dot(facing, facing);  // Not above zero if the light is inside.
        radius = open > 0.0 ? radius * inversesqrt(open) : 0.0;
        facing = normalize(facing);
    }
    vec3 across = normalize(cross(facing, abs(facing.y) < 0.99 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0)));
    offset = corner_of_quad();
    vec3 corner = point.from_eye + (across * offset.x + cross(facing, across) * offset.y) * radius;
    gl_Position = point.is_drawn && radius > 0.0 ? to_shadow_clip(corner) : culled;
}
#else
in vec2 offset;

void main() {
    if (dot(offset, offset) >= 1.0) discard;
}
#endif
