#include "visibility/draw_list.h"

#include <algorithm>
#include <limits>

namespace heddle::visibility {
namespace {

using kernels::Facing, scene::Batch;

bool casts_shadow(const Batch& batch, const assets::BakedPart& part) {
    return batch.material_of(part)->material.casts_shadow && part.topology == Topology::triangles;
}

bool is_like_a_bulb(const Material& material) {
    return material.unlit || (length(material.emissive) > 0 && !material.emissive_texture.image);
}

bool is_plain_points(const Batch& batch, const assets::BakedPart& part) {
    const auto found = batch.model->point_colors.find(part.full().base_vertex);
    return found != batch.model->point_colors.end() && found->second.material == batch.material_of(part);
}

kernels::Batch describe(const Batch& batch) {
    const detail::ModelState& model = *batch.model;
    kernels::Batch described{};
    for (std::size_t lod = 0; lod < kernels::max_lods; ++lod)
        described.errors[lod] =
            lod < model.lods.size() ? model.lods[lod].error / batch.sphere.w : std::numeric_limits<float>::infinity();
    described.sphere = batch.characters && !batch.is_posed() ? float4{0, 0, 0, -1} : batch.sphere;
    described.is_skinned = batch.characters ? 1 : 0;
    described.coarsest_lod = model.coarsest_lod();
    for (const Batch::Run& run : batch.runs) {
        described.casts_shadows |= casts_shadow(batch, *run.part) ? 1U : 0U;
        described.has_lines |= run.part->topology == Topology::lines ? 1U : 0U;
        described.has_points |= run.part->topology == Topology::points ? 1U : 0U;
    }
    return described;
}

Draw make_draw(const Batch& batch, const Batch::Run& run, unsigned shape_index, bool object_is_mirrored,
               bool is_faded) {
    const assets::BakedPart& part = *run.part;
    const assets::Shape& shape = part.shapes[shape_index];
    const Material& material = batch.material_of(part)->material;
    const scene::Shading shading = scene::shading_of(material);
    // What winds either way has its back faces discarded, along with those that fail the alpha test.
    const Alpha alpha = is_faded || shading == scene::Shading::glass ? Alpha::blend
                        : part.winds_either_way                      ? std::max(material.alpha, Alpha::mask)
                                                                     : material.alpha;
    const bool mirrored = object_is_mirrored != part.mirrored, casts = casts_shadow(batch, part);
    const bool in_shader = part.deforms && batch.characters->is_skinned_in_shader;
    const bool splats = !is_faded && is_plain_points(batch, part);
    const Facing front = part.winds_either_way ? Facing::both : mirrored ? Facing::clockwise : Facing::anticlockwise;
    const Facing facing = material.double_sided ? Facing::both : front;
    // A wall stops a lamp from either side, but a bulb lets out the one that is inside it.
    const Facing lamp_facing = is_like_a_bulb(material) ? front : Facing::both;
    const unsigned clusters = in_shader || alpha != Alpha::opaque ? 0 : shape.cluster_count;
    const unsigned lists = kernels::CullResult::first_list(object_is_mirrored, is_faded);
    const unsigned lods = is_faded ? kernels::max_faded_lods : kernels::max_lods;
    const unsigned end_lod = shape_index + 1 < part.shapes.size() ? part.shapes[shape_index + 1].first_lod : lods;
    return {&batch,
            &run,
            shape_index,
            mirrored,
            {is_faded, alpha, shading, part.topology, facing, lamp_facing, casts, splats, clusters > 0,
             in_shader ? batch.characters.get() : nullptr},
            {.index_count = shape.index_count,
             .first_index = shape.first_index,
             .base_vertex = shape.base_vertex,
             .batch = batch.index(),
             .first_list = lists + std::min(shape.first_lod, lods),
             .end_list = lists + std::min(end_lod, lods),
             .first_copy = batch.first_transform() + run.first_copy,
             .copies = run.copies,
             .first_cluster = shape.first_cluster,
             .cluster_count = clusters,
             .first_rest_vertex = part.deforms ? static_cast<int>(batch.model->first_vertex()) : -1,
             .facing = facing,
             .lamp_facing = lamp_facing,
             .has_faces = part.topology == Topology::triangles ? 1U : 0U,
             .is_plain_points = splats ? 1U : 0U,
             .casts_shadow = casts ? 1U : 0U}};
}

/// The flags are named in shaders/include/draw_flags.glsl.
ShaderDraw to_shader(const Draw& draw) {
    const assets::BakedPart& part = *draw.run->part;
    const scene::SceneMaterial& own = *draw.batch->material_of(part);
    const bool has_faces = part.topology == Topology::triangles;
    const bool is_unlit = own.material.unlit || (!has_faces && !part.has_normals);
    const unsigned flags = (draw.mirrored ? 1U : 0U) | (has_faces && !part.has_normals ? 2U : 0U) |
                           (part.has_tangents ? 4U : 0U) | (is_unlit ? 8U : 0U) | (has_faces ? 0U : 16U) |
                           (own.material.double_sided ? 32U : 0U) | (part.winds_either_way ? 64U : 0U);
    return {draw.batch->transforms()[draw.run->first_copy],
            own.row.first() << 7U | flags,
            draw.source.first_rest_vertex,
            draw.source.first_copy,
            draw.source.copies,
            part.point_size,
            draw.source.base_vertex,
            draw.shape_index};
}

DrawList::Amounts amounts_of(const Batch& batch) {
    DrawList::Amounts amounts;
    for (const Batch::Run& run : batch.runs) {
        const std::uint64_t copies = std::uint64_t{batch.object_count} * run.copies;
        const assets::Shape& full = run.part->full();
        amounts.triangles += run.part->topology == Topology::triangles ? copies * (full.index_count / 3) : 0;
        amounts.clusters += copies * full.cluster_count;
        amounts.plain_points += is_plain_points(batch, *run.part) ? copies * full.index_count : 0;
        amounts.shadow_casters += casts_shadow(batch, *run.part) ? copies : 0;
    }
    return amounts;
}

}  // namespace

DrawList::DrawList(interop::BufferManager& buffers)
    : batches(buffers, "batches", interop::Role::compute),
      sources(buffers, "draws", interop::Role::compute),
      shader_draws(buffers, "draws for shaders", interop::Role::graphics) {}

bool DrawList::has_solids_for_gl() const {
    return std::ranges::any_of(buckets_, [](const auto& entry) {
        const Draw::Kind& kind = entry.first;
        return !kind.has_clusters && !kind.is_faded && kind.shading != scene::Shading::glass &&
               !entry.second.draws.empty();
    });
}

void DrawList::add_draws(Entry& entry) {
    const auto add = [&](Draw draw) {
        Bucket& bucket = buckets_[draw.kind];
        draw.rank = entry.draws.size();
        entry.draws.emplace_back(&bucket, bucket.draws.size());
        needs_layout_ = needs_layout_ || bucket.draws.size() == bucket.capacity;
        if (!needs_layout_) stale_rows_[&bucket].insert(bucket.draws.size());
        bucket.draws.push_back(draw);
    };
    for (const Batch::Run& run : entry.batch->runs) {
        has_had_copies = has_had_copies || run.copies > 1;
        has_had_points = has_had_points || run.part->topology == Topology::points;
        for (unsigned shape = 0; shape < run.part->shapes.size(); ++shape) {
            for (const bool is_faded : {false, true}) {
                for (const bool mirrored : {false, true}) add(make_draw(*entry.batch, run, shape, mirrored, is_faded));
            }
        }
    }
    draw_count_ += entry.draws.size();
}

// A bucket's last draw fills each hole.
void DrawList::remove_draws(Entry& entry) {
    for (const auto& [bucket, row] : entry.draws) {
        const Draw& moved = bucket->draws[row] = bucket->draws.back();
        entries_.at(moved.batch->index()).draws[moved.rank].second = row;
        bucket->draws.pop_back();
        if (!needs_layout_) stale_rows_[bucket].insert({row, bucket->draws.size()});
    }
    draw_count_ -= entry.draws.size();
    entry.draws.clear();
}

void DrawList::count_in(Entry& entry, const Amounts& now) {
    for (const auto member :
         {&Amounts::triangles, &Amounts::clusters, &Amounts::plain_points, &Amounts::shadow_casters})
        amounts_.*member += now.*member - entry.amounts.*member;
    entry.amounts = now;
}

void DrawList::update(scene::Batches& scene_batches) {
    batches.grow_to(scene_batches.end());
    while (!scene_batches.changed.empty()) {
        const auto [index, batch] = *scene_batches.changed.begin();
        scene_batches.changed.erase(index);
        const auto [found, is_new] = entries_.try_emplace(index, Entry{batch->shared_from_this(), batch->revision});
        Entry& entry = found->second;
        count_in(entry, amounts_of(*batch));
        if (batch->object_count == 0) {
            remove_draws(entry);
            entries_.erase(found);
        } else if (is_new || std::exchange(entry.revision, batch->revision) != batch->revision) {
            remove_draws(entry);
            add_draws(entry);
            batches.fill(index, 1, describe(*batch));
        }
    }
    batches.fit(std::max<std::size_t>(scene_batches.end(), 1));

    const bool is_mostly_empty = 4 * draw_count_ + 64 < size();
    needs_layout_ = needs_layout_ || is_mostly_empty;
    if (needs_layout_) return lay_out(is_mostly_empty);
    for (const auto& [bucket, rows] : stale_rows_) {
        for (auto row = rows.begin(); row != rows.end();) {
            const std::size_t first = *row;
            std::size_t count = 0;
            for (; row != rows.end() && *row == first + count; ++row) ++count;
            write_rows(*bucket, first, count);
        }
    }
    stale_rows_.clear();
}

void DrawList::lay_out(bool shrinks) {
    stale_rows_.clear();
    if (shrinks) std::erase_if(buckets_, [](const auto& entry) { return entry.second.draws.empty(); });
    std::size_t end = 0;
    for (auto& [kind, bucket] : buckets_) {
        const std::size_t count = bucket.draws.size();
        // A scene that is built once gets no spare rows.
        if (shrinks || count > bucket.capacity) bucket.capacity = bucket.capacity == 0 ? count : count + count / 2;
        bucket.first = std::exchange(end, end + bucket.capacity);
    }
    sources.fit(std::max<std::size_t>(end, 1));
    shader_draws.fit(size());
    sources.fill(0, 1, {});
    for (const auto& [kind, bucket] : buckets_) write_rows(bucket, 0, bucket.capacity);
    needs_layout_ = false;
}

void DrawList::write_rows(const Bucket& bucket, std::size_t first, std::size_t count) {
    std::vector<kernels::DrawSource> for_kernels(count);
    std::vector<ShaderDraw> for_shaders(count);
    for (std::size_t i = 0; i < count && first + i < bucket.draws.size(); ++i) {
        for_kernels[i] = bucket.draws[first + i].source;
        for_shaders[i] = to_shader(bucket.draws[first + i]);
    }
    sources.write(bucket.first + first, for_kernels);
    shader_draws.write(bucket.first + first, for_shaders);
}

}  // namespace heddle::visibility
