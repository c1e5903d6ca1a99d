// Draws marks in exact colours. By default each pair is a solid line of some width in pixels. With STRIPS each joins
// the next, with ARROWS each pair has a head, and with POINTS each is a disc. BOX draws the edges of a grid's box.
// OVER_IMAGE draws flat onto an image, in place of into the G-buffer.
#include "../include/frame.glsl"

layout(location = 0) uniform float width;  // For a point, in metres.
layout(location = 2) uniform vec3 box_low;
layout(location = 3) uniform vec3 box_size;
layout(location = 4) uniform vec4 rectangle;  // These two are as in image.glsl.
layout(location = 5) uniform vec4 window;

#ifdef VERTEX_SHADER
layout(binding = drawable_unit) uniform samplerBuffer marks;
out float place;
flat out int is_nan;
out vec2 offset;

const vec4 culled = vec4(0.0, 0.0, -1.0, 1.0);

vec4 mark_at(int index) {
#ifdef BOX
    int axis = index / 8;
    vec3 corner = vec3(index & 1, index >> 1 & 1, index >> 2 & 1);
    return vec4(box_low + box_size * (axis == 0 ? corner : axis == 1 ? corner.zxy : corner.yzx), 0.0);
#else
    return texelFetch(marks, index);
#endif
}

vec4 project(vec3 position) {
#ifdef OVER_IMAGE
    vec2 pixel = rectangle.xy + ((position.xy - box_low.xy) / box_size.xy - window.xy) / window.zw * rectangle.zw;
    return vec4((pixel / frame.size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.5, 1.0);
#else
    // A little nearer, so that it shows on a slice or a surface that it lies in.
    vec3 from_eye = position - frame.eye;
    return to_clip(from_eye + towards_eye(from_eye) * (2.0 * metres_per_pixel(abs(dot(from_eye, frame.forward)))));
#endif
}

vec4 moved(vec4 clip, vec2 pixels) { return clip + vec4(pixels * (2.0 * clip.w) / frame.size, 0.0, 0.0); }

// Corners 0 to 5 are a quad's two triangles, from -1 to 1.
vec2 quad_corner(int corner) { return vec2(0x16 >> corner & 1, 0x34 >> corner & 1) * 2.0 - 1.0; }

#ifdef POINTS
void main() {
    vec4 mark = mark_at(gl_VertexID / 6);
    float pixels = max(width / metres_per_pixel(max(dot(mark.xyz - frame.eye, frame.forward), 1e-9)), 1.5);
    offset = quad_corner(gl_VertexID % 6);
    gl_Position = any(isnan(mark.xyz)) ? culled : moved(project(mark.xyz), offset * pixels / 2.0);
    place = mark.w;
    is_nan = int(mark.w < 0.0);
}
#else
void main() {
#if defined(ARROWS)
    const int corners = 9, step = 2;
#elif defined(STRIPS)
    const int corners = 6, step = 1;
#else
    const int corners = 6, step = 2;
#endif
    int corner = gl_VertexID % corners;
    vec4 tail = mark_at(gl_VertexID / corners * step), tip = mark_at(gl_VertexID / corners * step + 1);
    vec4 a = project(tail.xyz), b = project(tip.xyz);
    // The part behind the near plane is cut off, since it would be projected to the wrong side.
    float over_a = a.w - a.z, over_b = b.w - b.z;
    vec4 crossing = mix(a, b, over_a / (over_a - over_b));
    a = over_a < 0.0 ? crossing : a;
    b = over_b < 0.0 ? crossing : b;
    vec2 span = (b.xy / b.w - a.xy / a.w) * frame.size / 2.0;
    vec2 along = length(span) > 1e-6 ? normalize(span) : vec2(1.0, 0.0), aside = vec2(-along.y, along.x);
    vec2 at = quad_corner(corner);
    // Square caps close the gaps where lines meet.
    vec2 pixels = (along * at.x + aside * at.y) * width / 2.0;
#ifdef ARROWS
    float head = min(4.0 * width, 0.6 * length(span));
    if (corner >= 6) at = vec2(1.0, float(corner - 7));
    pixels = corner >= 6 ? (aside * 0.45 * at.y - along * abs(at.y)) * head
                         : aside * at.y * min(width, 0.4 * head) / 2.0 - along * max(at.x, 0.0) * head;
#endif
    bool is_shown = !any(isnan(tail.xyz + tip.xyz)) && max(over_a, over_b) > 0.0;
    gl_Position = is_shown ? moved(at.x < 0.0 ? a : b, pixels) : culled;
    place = at.x < 0.0 ? tail.w : tip.w;
    is_nan = int(min(tail.w, tip.w) < 0.0);
    offset = vec2(0.0);
}
#endif

#else
#include "../include/color_map.glsl"
#include "../include/gbuffer.glsl"
#include "../include/srgb.glsl"

in float place;
flat in int is_nan;
in vec2 offset;

vec3 own_color() {
#ifdef BOX
    return vec3(0.2);
#else
    return color_of(is_nan != 0 ? -1.0 : max(place, 0.0));
#endif
}

#ifdef OVER_IMAGE
layout(location = 0) out vec4 result;

void main() {
    vec2 within = vec2(gl_FragCoord.x, frame.size.y - gl_FragCoord.y) - rectangle.xy;
    if (any(lessThan(within, vec2(0.0))) || any(greaterThan(within, rectangle.zw))) discard;
    result = vec4(to_srgb(own_color()), 1.0);
}
#else
layout(location = 0) out uvec4 result;

void main() {
    if (dot(offset, offset) > 1.0) discard;
    result = pack_exact(own_color(), -frame.forward);
}
#endif
#endif
