// Vertex pulling for points and particles, from the buffers that kernels wrote. PACKED is defined for packed particles,
// MOVING if there are velocities to read, and FADES for soft particles, which fade out near opaque surfaces.
// BEHIND_LAYERS is for additive points in a frame with transparent surfaces or sprites, which may dim them.
#include "point_material.glsl"
#include "frame.glsl"

#ifdef VERTEX_SHADER
layout(binding = points_unit) uniform isamplerBuffer points;
layout(binding = velocities_unit) uniform samplerBuffer velocities;

const vec4 culled = vec4(0.0, 0.0, -1.0, 1.0);

struct Point {
    vec3 from_eye;
    float w;
    vec3 velocity;
    bool is_drawn;
};

// cuda/include/heddle/detail/particle_state.cuh has the packed layout.
Point fetch_point(int index) {
    ivec4 bits = texelFetch(points, index);
    vec4 point = intBitsToFloat(bits), velocity = vec4(0.0);
#if defined(PACKED)
    point = vec4(point_material.centre + vec3(bits.xyz >> 11) * point_material.unit,
                 bits.w >> 15 == 65535 ? 1.0 : float(bits.w >> 15) / 65535.0);
    velocity.xyz = vec3((bits.xyz << 21 | (bits.www >> ivec3(0, 5, 10) & 31) << 16) >> 16) * point_material.speed_unit;
    velocity.w = point.w < 1.0 ? point_material.packed_aging : 0.0;
#elif defined(MOVING)
    velocity = texelFetch(velocities, index);
#endif
    point += velocity * point_material.lead_seconds;
    bool is_alive = !point_material.is_mortal || (point.w >= 0.0 && point.w < 1.0);
    return Point(point.xyz - frame.eye, point.w, velocity.xyz, is_alive && all(lessThan(abs(point.xyz), vec3(3e38))));
}

float pixels_per_metre(vec4 clip) { return 0.5 * frame.size.y / (frame.slope_y * clip.w); }

float through_fog(vec3 from_eye) { return exp(-dot(from_eye, frame.forward) * frame.fog_per_metre); }
#else
#ifdef BEHIND_LAYERS
#include "transmittance.glsl"
layout(binding = transmittance_unit) uniform usampler2D transmittances;

vec3 through_layers() {
    return transmittance_to(texelFetch(transmittances, ivec2(gl_FragCoord.xy), 0), distance_ahead(gl_FragCoord.z));
}
#else
vec3 through_layers() { return vec3(1.0); }
#endif

#ifdef FADES
layout(binding = depth_unit) uniform sampler2D depths;

float soft_fade() {
    float depth = texelFetch(depths, ivec2(gl_FragCoord.xy), 0).x;
    float gap = distance_ahead(depth) - distance_ahead(gl_FragCoord.z);
    return depth > 0.0 ? clamp(gap / point_material.fade_distance, 0.0, 1.0) : 1.0;
}
#else
float soft_fade() { return 1.0; }
#endif
#endif

// A radial falloff. It is 1 in the middle of the square from -1 to 1, and averages pi / 12 over it.
float soft_disc(vec2 offset) {
    float falloff = max(1.0 - dot(offset, offset), 0.0);
    return falloff * falloff;
}
