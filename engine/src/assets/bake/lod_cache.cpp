// An entry is a run of arrays, each after its count, and then a checksum. Meshlets hold their triangles, so only the
// indices of shapes that have none are stored.
#include "assets/bake/lod_cache.h"

#include <heddle/error.h>
#include <meshoptimizer.h>

#include <algorithm>

#include "assets/bake/digest.h"
#include "core/fields.h"
#include "core/hash.h"
#include "core/os/folders.h"

namespace heddle::assets {
namespace {

/// Raise it with any change to the entries, or to how LODs and meshlets are made.
constexpr std::string_view lod_format = "heddle-lods 1";

template <class T>
std::string_view bytes_of(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

std::string checksum_of(std::string_view bytes) {
    return fmt::format("{:016x}", digest_of(bytes));
}

void for_each_array(auto& model, auto& loose_indices, const auto& visit) {
    visit(model.lods);
    for (auto& part : model.parts) visit(part.shapes);
    visit(model.clusters.clusters);
    visit(model.clusters.vertices);
    visit(model.clusters.triangles);
    visit(loose_indices);
}

void for_each_loose_shape(const BakedModel& model, const auto& visit) {
    for (const BakedPart& part : model.parts) {
        for (const Shape& shape : part.shapes) {
            if (shape.cluster_count == 0) visit(shape);
        }
    }
}

void rebuild_indices(BakedModel& model, std::span<const unsigned> loose, Progress& progress) {
    std::size_t count = 0;
    for (const BakedPart& part : model.parts) {
        for (const Shape& shape : part.shapes)
            count = std::max<std::size_t>(count, shape.first_index + shape.index_count);
    }
    model.indices.resize(count);
    for_each_loose_shape(model, [&](const Shape& shape) {
        std::ranges::copy(loose.first(shape.index_count), model.indices_of(shape).begin());
        loose = loose.subspan(shape.index_count);
    });
    const Clusters& all = model.clusters;
    parallel_for_runs(all.clusters.size(), 1024, progress, [&](std::size_t i) {
        const kernels::Cluster& cluster = all.clusters[i];
        std::size_t next = cluster.first_index;
        for (const uchar4 corners : std::span(all.triangles).subspan(cluster.first_triangle, cluster.triangle_count)) {
            for (const unsigned corner : {corners.x, corners.y, corners.z})
                model.indices[next++] = all.vertices[cluster.first_vertex + corner];
        }
    });
}

}  // namespace

LodCacheEntry::LodCacheEntry(const BakedModel& model) {
    core::Hash key;
    key.add(lod_format)
        .add(fmt::format("{} {} {} {}", HEDDLE_VERSION, MESHOPTIMIZER_VERSION, model.vertices.size(),
                         model.indices.size()));
    key.add(fmt::format("{} {} {}", digest_of(model.vertices), digest_of(model.indices), digest_of(model.transforms)));
    for (const BakedPart& part : model.parts)
        key.add(bytes_of(part.shapes))
            .add(fmt::format("{} {} {} {}", static_cast<int>(part.topology), part.first_transform, part.transform_count,
                             model.materials[part.material].alpha == Alpha::opaque));
    name_ = key.hex() + ".lods";
}

bool LodCacheEntry::restore(BakedModel& model, Progress& progress) const {
    os::Path file;
    try {
        file = os::make_private_folder(os::Keeping::cache, "models") / name_;
    } catch (const Error&) {
        return false;
    }
    const std::string entry = os::try_read_file(file, max_bytes).value_or("");
    std::string_view rest = std::string_view(entry).substr(0, std::max<std::size_t>(entry.size(), 16) - 16);
    if (!entry.ends_with(checksum_of(rest))) return false;
    std::vector<unsigned> loose;
    for_each_array(model, loose, [&](auto& values) {
        values.resize(core::load<std::size_t>(rest.data()));
        rest.remove_prefix(sizeof(std::size_t));
        rest.remove_prefix(rest.copy(reinterpret_cast<char*>(values.data()), bytes_of(values).size()));
    });
    rebuild_indices(model, loose, progress);
    os::touch(file);
    return true;
}

void LodCacheEntry::store(const BakedModel& model) const {
    std::vector<unsigned> loose;
    for_each_loose_shape(model, [&](const Shape& shape) {
        const auto first = model.indices.begin() + shape.first_index;
        loose.insert(loose.end(), first, first + shape.index_count);
    });
    std::size_t size = 16;
    for_each_array(model, loose, [&](const auto& values) { size += sizeof(std::size_t) + bytes_of(values).size(); });
    if (size > max_bytes) return;
    std::string entry;
    entry.reserve(size);
    for_each_array(model, loose, [&](const auto& values) {
        entry.append(bytes_of(std::vector{values.size()})).append(bytes_of(values));
    });
    entry += checksum_of(entry);
    try {
        const os::Path folder = os::make_private_folder(os::Keeping::cache, "models");
        os::write_file(folder / name_, entry, os::Durability::none);
        os::prune(folder, ".lods", max_entries, max_bytes);
    } catch (const Error&) {
        return;  // The next load builds them again.
    }
}

}  // namespace heddle::assets
