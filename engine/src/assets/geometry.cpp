#include "assets/geometry.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/large_arrays.h"

namespace heddle::assets {
namespace {

/// The box from the 1st to the 99th percentile on each axis, of a sample. `coordinate(i, axis)` gives point i's.
template <class Coordinate>
std::array<Origin, 2> percentile_box(std::size_t count, const Coordinate& coordinate) {
    std::vector<double> sample(std::min<std::size_t>(count, 4001));
    std::array<Origin, 2> box{};
    for (std::size_t k = 0; k < 3 && count > 0; ++k) {
        for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = coordinate(i * count / sample.size(), k);
        std::ranges::sort(sample);
        box[0][k] = sample[sample.size() / 100];
        box[1][k] = sample[sample.size() - 1 - sample.size() / 100];
    }
    return box;
}

}  // namespace

Bounds bounds_of(std::span<const float3> positions) {
    Bounds bounds = no_bounds;
    for (const float3& position : positions) enclose(bounds, position);
    return bounds;
}

Bounds bounds_without_outliers(std::span<const float3> positions) {
    const auto [low, high] = percentile_box(positions.size(), [&](std::size_t i, std::size_t k) {
        return k == 0 ? positions[i].x : k == 1 ? positions[i].y : positions[i].z;
    });
    const double margin = 2 * std::hypot(high[0] - low[0], high[1] - low[1], high[2] - low[2]);
    Bounds bounds = no_bounds;
    for (const float3& p : positions) {
        const double outside =
            std::max({low[0] - p.x, low[1] - p.y, low[2] - p.z, p.x - high[0], p.y - high[1], p.z - high[2]});
        if (outside <= margin || margin == 0) enclose(bounds, p);
    }
    return bounds;
}

float4 bounding_sphere(const Bounds& bounds) {
    if (bounds.low.x > bounds.high.x) return {0, 0, 0, -1};
    return with_w((bounds.low + bounds.high) / 2.0F, length(bounds.high - bounds.low) / 2);
}

std::vector<float3> recentre(const std::vector<Origin>& positions, Origin& origin) {
    if (positions.empty()) return {};
    for (const Origin& position : positions) {
        for (std::size_t k = 0; k < 3; ++k) {
            if (!(std::abs(position[k]) < 1e18)) throw Invalid("a position is NaN, infinite, or over 1e18");
        }
    }
    const auto [low, high] =
        percentile_box(positions.size(), [&](std::size_t i, std::size_t k) { return positions[i][k]; });
    Origin middle{};
    for (std::size_t k = 0; k < 3; ++k) middle[k] = std::round((low[k] + high[k]) / 2);
    const double size = std::hypot(high[0] - low[0], high[1] - low[1], high[2] - low[2]);
    if (std::hypot(middle[0], middle[1], middle[2]) > std::max(16 * size, 1000.0)) origin = middle;

    std::vector<float3> floats;
    core::resize_large(floats, positions.size());
    std::ranges::transform(positions, floats.begin(), [&](const Origin& p) {
        return float3{static_cast<float>(p[0] - origin[0]), static_cast<float>(p[1] - origin[1]),
                      static_cast<float>(p[2] - origin[2])};
    });
    return floats;
}

void triangulate(std::span<const unsigned> polygon, std::span<const float3> positions, std::vector<unsigned>& corners) {
    const auto count = static_cast<unsigned>(polygon.size());
    if (count < 3) return;
    if (count == 3) {
        corners.insert(corners.end(), {0, 1, 2});
        return;
    }
    const auto at = [&](unsigned corner) { return positions[polygon[corner]]; };
    float3 normal{};
    for (unsigned i = 1; i + 1 < count; ++i) normal += cross(at(i) - at(0), at(i + 1) - at(0));
    const auto turn = [&](unsigned a, unsigned b, unsigned c) {
        return dot(cross(at(b) - at(a), at(c) - at(a)), normal);
    };
    bool is_convex = true;
    for (unsigned i = 0; i < count; ++i) is_convex = is_convex && turn(i, (i + 1) % count, (i + 2) % count) >= 0;

    std::vector<unsigned> left(count);
    std::iota(left.begin(), left.end(), 0U);
    // Ear clipping takes quadratic time, so a huge polygon becomes a triangle fan, as does whatever is left of one that
    // intersects itself.
    for (std::size_t i = 0, misses = 0; !is_convex && count <= 4096 && left.size() > 3 && misses < left.size();) {
        i %= left.size();
        const unsigned a = left[(i + left.size() - 1) % left.size()], b = left[i], c = left[(i + 1) % left.size()];
        const auto is_inside = [&](unsigned p) {
            const auto is_at = [&](unsigned corner) { return dot(at(p) - at(corner), at(p) - at(corner)) == 0; };
            return turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0 && !is_at(a) && !is_at(b) &&
                   !is_at(c);
        };
        if (turn(a, b, c) <= 0 || std::ranges::any_of(left, is_inside)) {
            ++i;
            ++misses;
            continue;
        }
        corners.insert(corners.end(), {a, b, c});
        left.erase(left.begin() + static_cast<std::ptrdiff_t>(i));
        misses = 0;
    }
    for (std::size_t i = 1; i + 1 < left.size(); ++i) corners.insert(corners.end(), {left[0], left[i], left[i + 1]});
}

std::vector<float3> smooth_normals(const Mesh& mesh) {
    std::vector<float3> normals;
    core::resize_large(normals, mesh.positions.size());
    // Areas of a very small or large mesh would pass a float's range.
    const float scale = 1 / std::max(bounding_sphere(bounds_of(mesh.positions)).w, 1e-30F);
    for (std::size_t i = 0; i + 2 < mesh.indices.size(); i += 3) {
        const auto corner = [&](std::size_t k) { return mesh.positions[mesh.indices[i + k]]; };
        const float3 area = cross((corner(1) - corner(0)) * scale, (corner(2) - corner(0)) * scale);
        for (std::size_t k = 0; k < 3; ++k) normals[mesh.indices[i + k]] += area;
    }
    return normals;
}

void color_by_height(Mesh& cloud) {
    if (!cloud.colors.empty() || !cloud.normals.empty()) return;
    const Bounds bounds = bounds_without_outliers(cloud.positions);
    cloud.colors.reserve(cloud.positions.size());
    for (const float3& position : cloud.positions) {
        const float height = (position.y - bounds.low.y) / std::max(bounds.high.y - bounds.low.y, 1e-30F);
        cloud.colors.push_back(
            with_w(mix(Color{0.01F, 0.03F, 0.25F}, Color{0.9F, 0.45F, 0.03F}, clamp(height, 0.0F, 1.0F)), 1));
    }
}

}  // namespace heddle::assets
