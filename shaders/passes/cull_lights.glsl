// Light culling: fills the masks of light_clusters.glsl. One thread tests 32 lights' bounding spheres against one slab.
#define WRITES_MASKS
#include "../include/light_clusters.glsl"

layout(local_size_x = 64) in;

// Returns the centre and the radius of a sphere around all that a light with a range reaches.
vec4 bounds_of(Light light) {
    float range = 1.0 / light.inverse_range,
          cosine = light.cone_scale > 0.0 ? -light.cone_offset / light.cone_scale : 0.0;
    float radius = range / (2.0 * max(cosine, 0.5));
    return vec4(light.from_eye + light.direction * (cosine > 0.5 ? radius : 0.0), radius);
}

// Returns how far a point is beyond the plane at which a column or a row starts. The point is across, and ahead.
float beyond(int column, float slope, vec2 point) {
    float edge = slope * (2.0 * column / light_columns - 1.0);
    return frame.is_orthographic > 0.0 ? point.x - edge : (point.x - edge * point.y) * inversesqrt(1.0 + edge * edge);
}

// The outermost slabs go on for ever.
bool reaches(Light light, int slab) {
    if (light.inverse_range == 0.0) return true;
    vec4 sphere = bounds_of(light);
    float ahead = dot(sphere.xyz, frame.forward);
    if (slab >= 2 * light_columns) {
        int slice = slab - 2 * light_columns;
        vec2 ends = frame.near_distance * exp2(vec2(slice, slice + 1) / slices_per_octave);
        return ahead + sphere.w >= ends.x && (slice == light_slices - 1 || ahead - sphere.w <= ends.y);
    }
    int column = slab % light_columns;
    float slope = slab < light_columns ? frame.slope_x : frame.slope_y;
    vec2 point = vec2(dot(sphere.xyz, slab < light_columns ? frame.right : frame.up), ahead);
    return (column == 0 || beyond(column, slope, point) >= -sphere.w) &&
           (column == light_columns - 1 || beyond(column + 1, slope, point) <= sphere.w);
}

void main() {
    int slab = int(gl_GlobalInvocationID.x), word = int(gl_GlobalInvocationID.y);
    uint mask = 0u;
    for (int i = 32 * word; i < min(32 * word + 32, frame.light_count); ++i)
        mask |= uint(reaches(lights[i], slab)) << (i & 31);
    light_masks[slab * mask_words() + word] = mask;
}
