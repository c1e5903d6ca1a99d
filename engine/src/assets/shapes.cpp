#include <heddle/error.h>
#include <heddle/shapes.h>

#include <algorithm>
#include <cmath>

namespace heddle {
namespace {

void require_sizes(const char* shape, std::initializer_list<float> sizes, unsigned sides = 3) {
    const auto is_size = [](float size) { return size > 0 && std::isfinite(size); };
    if (std::ranges::all_of(sizes, is_size) && sides >= 3 && sides <= 4096) return;
    throw Error(Blame::input, std::string("make a ") + shape, "a size or its number of sides is out of range",
                "Give it sizes above zero, and from 3 to 4,096 sides.");
}

/// Adds a rectangle. Seen from its front, `right` and `up` are half its sides.
void add_face(Mesh& mesh, float3 centre, float3 right, float3 up) {
    const auto first = static_cast<unsigned>(mesh.positions.size());
    for (const float2 corner : {float2{-1, -1}, float2{1, -1}, float2{1, 1}, float2{-1, 1}}) {
        mesh.positions.push_back(centre + right * corner.x + up * corner.y);
        mesh.normals.push_back(cross(normalize(right), normalize(up)));
        mesh.uvs.push_back({(1 + corner.x) / 2, (1 - corner.y) / 2});
    }
    mesh.indices.insert(mesh.indices.end(), {first, first + 1, first + 2, first, first + 2, first + 3});
}

/// One point of a profile, as a distance from the axis and a height.
struct Ring {
    float2 place, normal;
};

/// Adds a surface of revolution about y. The rings go from the top down. A flat end has its texture seen from outside.
void add_lathe(Mesh& mesh, const std::vector<Ring>& rings, unsigned sides, bool is_end = false) {
    const auto first = static_cast<unsigned>(mesh.positions.size());
    for (unsigned ring = 0; ring < rings.size(); ++ring) {
        const auto [place, normal] = rings[ring];
        for (unsigned side = 0; side <= sides; ++side) {
            const float u = static_cast<float>(side) / static_cast<float>(sides);
            const float angle = side == sides ? 0 : 2 * pi * u;
            const float3 out{-std::sin(angle), 0, -std::cos(angle)};
            mesh.positions.push_back(out * place.x + float3{0, place.y, 0});
            mesh.normals.push_back(out * normal.x + float3{0, normal.y, 0});
            mesh.uvs.push_back(is_end ? float2{out.x, out.z * normal.y} * (place.x > 0 ? 0.5F : 0) + 0.5F
                                      : float2{u, static_cast<float>(ring) / static_cast<float>(rings.size() - 1)});
            if (ring + 1 == rings.size() || side == sides) continue;
            const unsigned here = first + ring * (sides + 1) + side, below = here + sides + 1;
            if (place.x > 0) mesh.indices.insert(mesh.indices.end(), {here, below, here + 1});
            if (rings[ring + 1].place.x > 0) mesh.indices.insert(mesh.indices.end(), {here + 1, below, below + 1});
        }
    }
}

}  // namespace

Mesh make_box(float3 size) {
    require_sizes("box", {size.x, size.y, size.z});
    const float3 x{size.x / 2, 0, 0}, y{0, size.y / 2, 0}, z{0, 0, size.z / 2};
    Mesh mesh;
    for (const float side : {1.0F, -1.0F}) {
        add_face(mesh, z * side, x * side, y);
        add_face(mesh, x * side, z * -side, y);
        add_face(mesh, y * side, x, z * -side);
    }
    return mesh;
}

Mesh make_plane(float2 size) {
    require_sizes("plane", {size.x, size.y});
    Mesh mesh;
    add_face(mesh, {}, {size.x / 2, 0, 0}, {0, 0, -size.y / 2});
    return mesh;
}

Mesh make_sphere(float radius, unsigned sides) {
    require_sizes("sphere", {radius}, sides);
    const unsigned steps = (sides + 1) / 2;
    std::vector<Ring> rings;
    for (unsigned step = 0; step <= steps; ++step) {
        const float angle = pi * static_cast<float>(step) / static_cast<float>(steps);
        const float2 normal{step < steps ? std::sin(angle) : 0, std::cos(angle)};
        rings.push_back({normal * radius, normal});
    }
    Mesh mesh;
    add_lathe(mesh, rings, sides);
    return mesh;
}

Mesh make_cylinder(float radius, float height, unsigned sides) {
    require_sizes("cylinder", {radius, height}, sides);
    const float top = height / 2;
    Mesh mesh;
    add_lathe(mesh, {{{0, top}, {0, 1}}, {{radius, top}, {0, 1}}}, sides, true);
    add_lathe(mesh, {{{radius, top}, {1, 0}}, {{radius, -top}, {1, 0}}}, sides);
    add_lathe(mesh, {{{radius, -top}, {0, -1}}, {{0, -top}, {0, -1}}}, sides, true);
    return mesh;
}

}  // namespace heddle
