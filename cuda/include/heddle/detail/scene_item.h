// What the declarations of a one-file scene compile to, and what the engine passes to its kernels.
#pragma once

#include <heddle/field_look.h>

namespace heddle {

/// A scene's kernel gets this in a parameter named `mouse`.
struct Mouse {
    float2 pixel;  ///< From the top left of the window.
    float2 uv;     ///< 0 to 1 across the scene's image, or across the window if it has none.
    float3 ray;    ///< A unit vector from the camera's eye.
    float3 world;  ///< Where that ray meets the plane that faces the camera at its target.
    bool over;     ///< It is over the scene and not over the overlay.
    bool left, right;
};

/// And this in one named `camera`.
struct Viewpoint {
    float3 eye, right, up, forward;
    float2 slope;  ///< The tangents of half the fields of view.
};

struct Sky {
    float3 towards_sun;
    Color sun, zenith, horizon, ground;
    float fog_per_metre;
};

/// How a drawing looks. Give members in this order.
struct Look {
    float size = 0.03F;                 ///< Of a point, in metres.
    Color cold = {1.0F, 0.25F, 0.05F};  ///< Of a point or line where w is 0.
    Color hot = {1.0F, 0.8F, 0.5F};     ///< And where it is 1.
    float brightness = 1;
    Color color = {0.8F, 0.8F, 0.8F};  ///< Of a mesh.
    float metallic = 0;
    float roughness = 0.6F;
    const char* colors = "";    ///< A float4 buffer that multiplies a mesh's colour at each vertex.
    bool casts_shadow = false;  ///< For a mesh, which is then drawn three more times.
    float width = 0;            ///< If above zero, lines are solid and this many pixels wide.
    const char* values = "";    ///< A buffer with a number for each point or vertex, which `map` colours.
    ColorMap map = ColorMap::automatic;
    RangeLimit low = {}, high = {};
    bool lit = false;
};

/// How a TEXTURE is sampled. Give members in this order.
struct TextureOptions {
    bool nearest = false;     ///< Takes the nearest texel, with no filtering.
    bool normalized = false;  ///< Coordinates run from 0 to 1.
    bool wraps = false;       ///< It repeats, which needs `normalized`. Otherwise it is clamped.
    bool border = false;      ///< It is zero outside.
};

namespace detail {

enum class SceneItemKind : unsigned {
    buffer,
    load,
    texture,
    neighbour_grid,
    start,
    each_frame,
    start_steps,
    frame_steps,
    camera,
    sky,
    // The rest are drawn.
    points,
    lines,
    mesh,
    grid,
    image,
    slice,
    volume,
    isosurface,
    arrows,
    streamlines,
    plot,
};

struct SceneItem {
    static constexpr unsigned text_bytes = 400;

    SceneItemKind kind;
    /// Four texts, each ending in a zero: its name, a second name or a path, and Look's `colors` and `values`.
    char texts[text_bytes];
    unsigned text_size;   ///< Above `text_bytes` if they did not fit.
    unsigned rank;        ///< How many sizes it has.
    long long extent[3];  ///< Zero beyond the rank.
    uint3 grid, block;    ///< Zero unless given.
    bool is_spelled_out;  ///< As a grid and a block, with no extent.
    unsigned shared_bytes;
    Look look;  ///< Its pointers are null.
    FieldLook field;
    TextureOptions texture;
    Sky sky;
    float3 eye, target;  ///< For a neighbour grid, the corners of its bounds.
    float radius;
};

}  // namespace detail
}  // namespace heddle
