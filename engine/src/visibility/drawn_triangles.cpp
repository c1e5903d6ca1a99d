#include <heddle/error.h>

#include <algorithm>
#include <tuple>

#include "visibility/world.h"

namespace heddle::visibility {
namespace {

template <class T>
std::vector<T> read_all(const interop::Pool<T>& pool) {
    return pool.read(0, pool.size());
}

void append(Mesh& mesh, const Vertex* vertices, std::span<const unsigned> indices, const Transform& transform,
            bool mirrored) {
    const auto base = static_cast<unsigned>(mesh.positions.size());
    for (const Vertex& vertex : std::span(vertices, std::ranges::max(indices) + 1)) {
        mesh.positions.push_back(transform_point(transform, vertex.position));
        mesh.normals.push_back(normalize(transform_normal(transform, unpack_frame(vertex.frame).normal)));
    }
    for (std::size_t i = 0; i < indices.size(); i += 3)
        mesh.indices.insert(mesh.indices.end(), {base + indices[i], base + indices[i + (mirrored ? 2 : 1)],
                                                 base + indices[i + (mirrored ? 1 : 2)]});
}

}  // namespace

Mesh read_drawn_triangles(const World& world) {
    const scene::Objects& objects = world.objects;
    const std::vector visible = read_all(world.culler.visible), first_skinned = read_all(world.skinned.first_skinned);
    const std::vector rest = read_all(objects.geometry.vertices), skinned = read_all(world.skinned.vertices);
    const std::vector indices = read_all(objects.geometry.indices);
    const std::vector transforms = read_all(objects.transforms);

    std::vector<std::tuple<unsigned, std::size_t, const Draw*>> drawn;  // With its object and its row.
    for (const CullPass pass : {CullPass::early, CullPass::late}) {
        if (pass == CullPass::late && !world.culler.had_late_pass()) break;
        for (const auto& [kind, bucket] : world.draws.buckets()) {
            if (kind.topology != Topology::triangles || bucket.draws.empty()) continue;
            if (kind.skinned_in_shader != nullptr)
                throw Error(Blame::input, "read the drawn triangles",
                            "the vertex shader skinned them, and keeps nothing", "Turn picture.skin_in_shader off.");
            const std::vector commands =
                world.culler.commands.read(world.culler.first_command(pass, 0) + bucket.first, bucket.draws.size());
            for (std::size_t d = 0; d < commands.size(); ++d) {
                const kernels::DrawSource& source = bucket.draws[d].source;
                for (unsigned i = 0; source.index_count > 0 && i < commands[d].instance_count / source.copies; ++i)
                    drawn.emplace_back(visible.at(commands[d].base_instance + i), bucket.first + d, &bucket.draws[d]);
            }
        }
    }
    std::ranges::sort(drawn);

    Mesh mesh;
    for (const auto& [object, row, draw] : drawn) {
        const assets::Shape& shape = draw->shape();
        const Vertex& first =
            draw->run->part->deforms
                ? skinned.at(first_skinned.at(object) + shape.base_vertex - draw->batch->model->first_vertex())
                : rest.at(shape.base_vertex);
        for (const Transform& copy :
             std::span(draw->batch->transforms()).subspan(draw->run->first_copy, draw->run->copies))
            append(mesh, &first, std::span(indices).subspan(shape.first_index, shape.index_count),
                   combine(transforms.at(object), copy), draw->mirrored);
    }
    return mesh;
}

}  // namespace heddle::visibility
