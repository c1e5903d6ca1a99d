// Screen-space fluid rendering, last step: lights the smoothed surface, and refracts and tints the picture behind it.
#include "../include/point_material.glsl"
#include "../include/lighting.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = second_source_unit) uniform sampler2D behind;
layout(binding = source_unit) uniform sampler2D surface;
layout(binding = depth_unit) uniform sampler2D depths;
layout(binding = target_image, rgba16f) writeonly uniform image2D picture;

vec3 surface_at(ivec2 pixel) {
    vec3 start, ray = ray_through(vec2(pixel) + 0.5, start);
    return start +
           ray * (texelFetch(surface, clamp(pixel, ivec2(0), ivec2(frame.size) - 1), 0).x / dot(ray, frame.forward));
}

// A one-sided difference for the normal. The neighbour that is closer in depth is likelier to be on the same surface.
vec3 slope_at(ivec2 pixel, ivec2 axis, vec3 here) {
    vec3 on = surface_at(pixel + axis) - here, back = here - surface_at(pixel - axis);
    return abs(dot(on, frame.forward)) < abs(dot(back, frame.forward)) ? on : back;
}

float solid_distance(ivec2 pixel) { return distance_or_sky(texelFetch(depths, pixel, 0).x); }

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(frame.size)))) return;
    vec2 liquid = texelFetch(surface, pixel, 0).xy;
    if (liquid.x <= 0.0 || solid_distance(pixel) <= liquid.x) return;

    vec3 from_eye = surface_at(pixel), to_eye = towards_eye(from_eye);
    vec3 facing =
        cross(normalize(slope_at(pixel, ivec2(1, 0), from_eye)), normalize(slope_at(pixel, ivec2(0, 1), from_eye)));
    vec3 normal = normalize(facing + to_eye * 1e-3);
    float clear_distance = max(point_material.fade_distance, 1e-6),
          thickness = min(solid_distance(pixel) - liquid.x, 4.0 * clear_distance);

    vec4 refracted = to_clip(from_eye + refract(-to_eye, normal, 0.75) * min(thickness, 0.5 * clear_distance));
    ivec2 seen = ivec2(clamp((refracted.xy / refracted.w * 0.5 + 0.5) * frame.size, vec2(0.0), frame.size - 1.0));
    if (solid_distance(seen) <= liquid.x) seen = pixel;

    // Beer-Lambert absorption, weakest in the liquid's own colour. What is not transmitted is scattered in that colour.
    vec3 color = sample_ramp(liquid.y).rgb, hue = color / max(max(color.r, color.g), max(color.b, 1e-6));
    float optical_depth = thickness / clear_distance, clearness = (1.0 - opacity_at(liquid.y)) * exp(-optical_depth);
    float fresnel = 0.04 + 0.96 * pow(1.0 - clamp(dot(normal, to_eye), 0.0, 1.0), 5.0);
    vec3 transmitted =
        texelFetch(behind, seen, 0).rgb * pow(max(hue, 1e-3), vec3(optical_depth)) * clearness * (1.0 - fresnel);
    Appearance a = Appearance(color * (1.0 - clearness), 0.0, mix(0.12, 0.6, opacity_at(liquid.y)), 1.0, normal, normal,
                              transmitted, false);
    vec3 light = shade(a, no_lobes, from_eye, sun_visibility(from_eye, normal));
    imageStore(picture, pixel, vec4(light, mix(1.0, texelFetch(behind, pixel, 0).a, clearness)));
}
