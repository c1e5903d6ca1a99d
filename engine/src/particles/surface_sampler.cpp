#include "particles/surface_sampler.h"

#include <heddle/error.h>

#include <cmath>

namespace heddle::particles {
namespace {

constexpr const char* attempt = "emit particles from a surface";

scene::ObjectRange find_copies(const scene::Objects* objects, const Instances& instances) {
    if (objects == nullptr) throw Error(Blame::input, attempt, "the instances are not part of this engine's scene");
    if (instances.count() == 0) throw Error(Blame::input, attempt, "it has no copies");
    return objects->find(instances, attempt);
}

struct Surface {
    std::vector<Vertex> corners;
    std::vector<kernels::SurfaceTriangle> triangles;
    std::vector<double> cumulative_areas;

    void add(std::span<const unsigned> indices, unsigned base, bool mirrored) {
        for (std::size_t i = 0; i < indices.size(); i += 3) {
            const uint3 at{base + indices[i], base + indices[i + (mirrored ? 2 : 1)],
                           base + indices[i + (mirrored ? 1 : 2)]};
            const float3 first = corners[at.x].position;
            const float area = length(cross(corners[at.y].position - first, corners[at.z].position - first));
            if (!(area > 0 && std::isfinite(area))) continue;
            triangles.push_back({at, 0});
            cumulative_areas.push_back((cumulative_areas.empty() ? 0 : cumulative_areas.back()) + area);
        }
    }
};

Surface read_surface(const scene::Geometry& geometry, const detail::ModelState& model) {
    Surface surface{geometry.vertices.read(model.first_vertex(), model.deformed_count), {}, {}};
    for (const assets::BakedPart& part : model.parts) {
        if (part.topology != Topology::triangles || part.full().index_count == 0) continue;
        const std::vector indices = geometry.indices.read(part.full().first_index, part.full().index_count);
        if (part.deforms) {
            surface.add(indices, part.full().base_vertex - model.first_vertex(), false);
            continue;
        }
        const std::vector rest = geometry.vertices.read(part.full().base_vertex, std::ranges::max(indices) + 1);
        for (const Transform& copy : std::span(model.transforms).subspan(part.first_transform, part.transform_count)) {
            const auto base = static_cast<unsigned>(surface.corners.size());
            for (const Vertex& vertex : rest) surface.corners.push_back({transform_point(copy, vertex.position), 0});
            surface.add(indices, base, part.mirrored);
        }
    }
    if (surface.triangles.empty()) throw Error(Blame::input, attempt, "the model has no triangles");
    for (std::size_t i = 0; i < surface.triangles.size(); ++i)
        surface.triangles[i].share_so_far =
            static_cast<unsigned>(surface.cumulative_areas[i] / surface.cumulative_areas.back() * 0xFFFFFFFFU);
    return surface;
}

}  // namespace

SurfaceSampler::SurfaceSampler(interop::BufferManager& buffers, compute::Kernels& kernels,
                               const scene::Objects* objects, const Instances& instances, std::size_t count)
    : samples(buffers, "places on a surface", interop::Role::compute, count),
      kernels_(kernels),
      objects_(objects),
      copies_(find_copies(objects, instances)),
      triangles_(buffers, "surface triangles", interop::Role::compute),
      corners_(buffers, "surface corners", interop::Role::compute) {
    const Surface surface = read_surface(objects->geometry, *copies_.group->model);
    triangles_.append(surface.triangles);
    corners_.append(surface.corners);
}

void SurfaceSampler::sample(unsigned seed, unsigned step) {
    if (lease_->has_ended) return;
    const scene::Objects::Group& group = *copies_.group;
    kernels_.run(sample_, samples.size(),
                 kernels::SurfaceArgs{triangles_.in(), corners_.in(),
                                      group.characters ? group.characters->pose() : kernels::SkinArgs{},
                                      objects_->transforms.in(copies_.begin(), copies_.count),
                                      static_cast<unsigned>(copies_.first_character()), samples.out(), seed, step});
}

}  // namespace heddle::particles
