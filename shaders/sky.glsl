// Fills the pixels that no mesh covered.
#include "atmosphere.glsl"
#include "shadow.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 4) uniform sampler2D depth;
layout(binding = 0, rgba16f) writeonly uniform image2D picture;

// A level floor would lose this much of its light without the sun.
float suns_share() {
    float direct = dot(frame.sun.rgb, vec3(1.0)) * max(frame.towards_sun.y, 0.0);
    return direct / (direct + pi * dot(surroundings(vec3(0.6, 0.8, 0.0), 3.0), vec3(1.0)) + 1e-9);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(frame.size))) || texelFetch(depth, pixel, 0).x > 0.0) return;

    vec3 start, ray = ray_through(vec2(pixel) + 0.5, start);
    float from_sun = distance(ray, frame.towards_sun);
    float glare = 8.0 * (1.0 - smoothstep(0.011, 0.014, from_sun)) + 0.002 / (from_sun * from_sun + 0.003);
    vec3 light = surroundings(ray, 0.0) + frame.sun.rgb * glare * smoothstep(-0.01, 0.01, ray.y);
#ifdef HAS_SHADOWS
    if (frame.floor_opacity > 0.0 && ray.y < 0.0 && frame.floor_above_eye < start.y) {
        vec3 on_floor = start + ray * ((frame.floor_above_eye - start.y) / ray.y);
        light *= 1.0 - suns_share() * (1.0 - sunlight(on_floor, vec3(0.0, 1.0, 0.0)));
    }
#endif
    imageStore(picture, pixel, vec4(min(light, 6e4), 1.0));
}
