// Resolves the visibility buffer into the G-buffer (Burns and Hunt, "The Visibility Buffer: A Cache-Friendly Approach
// to Deferred Shading", 2013). One thread fetches the triangle whose id its pixel holds, intersects the camera ray with
// it to get barycentrics, and evaluates the material as mesh.glsl does.
#include "../include/material.glsl"
#include "../include/objects.glsl"
#include "../include/triangle_id.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = depth_unit) uniform sampler2D depths;
layout(binding = target_image, rgba32ui) uniform uimage2D gbuffer;
layout(binding = lobes_image, rgba32ui) writeonly uniform uimage2D lobes;
layout(binding = cluster_entries_unit) uniform usamplerBuffer entries;  // See cuda/kernels/raster/raster_args.h.
layout(binding = indices_unit) uniform usamplerBuffer indices;
layout(binding = vertices_unit) uniform usamplerBuffer vertices;
layout(binding = vertex_details_unit) uniform usamplerBuffer details;
layout(std430, binding = clusters_block) readonly buffer Clusters { uvec4 clusters[]; };  // Three for each Cluster.

struct Corner {
    vec3 from_eye, normal;
    vec4 tangent, uvs, color;
};

Corner fetch_corner(Placed p, int at) {
    int index = p.draw.base_vertex + int(texelFetch(indices, at).x);
    uvec4 vertex = p.draw.first_rest_vertex >= 0 ? fetch_skinned(p, index) : texelFetch(vertices, index);
    uvec2 color = texelFetch(details, 3 * index + 2).xy;
    return Corner(from_eye_of(p, vertex), normal_at(p, vertex),
                  (ARRAYS_OF_MAP_3 | ARRAYS_OF_MAP_9) != 0 ? tangent_at(p, vertex) : vec4(0.0),
                  uintBitsToFloat(uvec4(texelFetch(details, 3 * index).xy, texelFetch(details, 3 * index + 1).xy)),
                  vec4(unpackUnorm2x16(color.x), unpackUnorm2x16(color.y)));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(frame.size))) || texelFetch(depths, pixel, 0).x == 0.0) return;
    uvec4 texel = imageLoad(gbuffer, pixel);
    if (!is_id(texel)) return;

    ivec4 entry = ivec4(texelFetch(entries, int(texel.y >> 7)));
    Placed p = Placed(draws[entry.w], entry.x, transform_of(entry.x));
    p.draw.part = fetch_transform(part_transforms, entry.z);
    int first = int(clusters[3 * entry.y + 2].z + 3u * (texel.y & 127u));
    Corner a = fetch_corner(p, first), b = fetch_corner(p, first + 1), c = fetch_corner(p, first + 2);

    // The edges are scaled to about 1, so that their products stay in range in a model of any size.
    vec3 ab = b.from_eye - a.from_eye, ac = c.from_eye - a.from_eye;
    float scale = 1.0 / (dot(abs(ab) + abs(ac), vec3(1.0)) + 1e-30);
    vec3 facing = cross(ab * scale, ac * scale);
    // This maps an offset in the triangle's plane to the barycentrics of b and c.
    mat2x3 to_barycentrics =
        mat2x3(cross(ac * scale, facing), cross(facing, ab * scale)) * (scale / (dot(facing, facing) + 1e-30));

    vec3 start, ray = ray_through(vec2(pixel) + 0.5, start);
    float slant = dot(ray, facing), inverse_slant = slant / (slant * slant + 1e-30);
    float along = dot(a.from_eye - start, facing) * inverse_slant;
    // A corner that was snapped can leave the pixel's centre just outside.
    vec2 barycentrics = clamp((start + ray * along - a.from_eye) * to_barycentrics, 0.0, 1.0);
    barycentrics /= max(barycentrics.x + barycentrics.y, 1.0);
    vec3 weights = vec3(1.0 - barycentrics.x - barycentrics.y, barycentrics);

    // Ray differentials: a step of one pixel moves the ray sideways, and the hit then slides along it into the plane.
    float pixel_metres =
        2.0 * frame.slope_y / frame.size.y * (frame.is_orthographic > 0.0 ? 1.0 : along * dot(ray, frame.forward));
    vec3 dx = (frame.right - ray * (dot(frame.right, facing) * inverse_slant)) * pixel_metres;
    vec3 dy = (frame.up - ray * (dot(frame.up, facing) * inverse_slant)) * pixel_metres;
    mat2x4 uv_gradients = mat2x4(b.uvs - a.uvs, c.uvs - a.uvs);

    Surface s = Surface(0u, mat3(a.from_eye, b.from_eye, c.from_eye) * weights, dx, dy,
                        mat3(a.normal, b.normal, c.normal) * weights, mat3x4(a.tangent, b.tangent, c.tangent) * weights,
                        a.uvs + uv_gradients * barycentrics, uv_gradients * (dx * to_barycentrics),
                        uv_gradients * (dy * to_barycentrics),
                        tint_of(p, mat3x4(a.color, b.color, c.color) * weights, true), false, false);
    // Snapping may have flipped a nearly edge-on triangle, so a single-sided one always counts as front-facing.
    uint flags = p.draw.material_and_flags;
    finish_surface(s, flags, (flags & is_double_sided) != 0u ? slant < 0.0 : (flags & is_mirrored) == 0u);
    texel = pack_gbuffer(appearance_of(s, base_color_of(s).rgb));
#ifdef LOBES
    if (materials[s.material].has_lobes) {
        texel.w |= lobes_bit;
        imageStore(lobes, pixel, pack_lobes(lobes_of(s)));
    }
#endif
    imageStore(gbuffer, pixel, texel);
}
