// Fills the pixels that no mesh covered.
#include "atmosphere.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 4) uniform sampler2D depth;
layout(binding = 0, rgba16f) writeonly uniform image2D picture;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(frame.size))) || texelFetch(depth, pixel, 0).x > 0.0) return;

    vec3 ray = ray_through(vec2(pixel) + 0.5);
    float from_sun = distance(ray, frame.towards_sun);
    float glare = 8.0 * (1.0 - smoothstep(0.011, 0.014, from_sun)) + 0.002 / (from_sun * from_sun + 0.003);
    vec3 light = sky_light(ray) + frame.sun.rgb * glare * smoothstep(-0.01, 0.01, ray.y);
    imageStore(picture, pixel, vec4(mix(light, frame.ground.rgb, smoothstep(0.0, 0.35, -ray.y)), 1.0));
}
