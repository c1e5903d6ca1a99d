// Meshlet culling: expands the indirect draw commands into clusters (meshlets), applies frustum, normal cone and Hi-Z
// tests to each, and appends the survivors to the list that raster.cu draws.
#include "../visibility/occlusion.cuh"
#include "raster_args.h"

using kernels::ClusterArgs, kernels::ClusterJob, kernels::DrawSource, kernels::RasterTotals;

__device__ unsigned commands_per_pass(const ClusterArgs& a) {
    return a.views.all.size * a.scene.sources.size;
}

// Each thread makes a job of one draw command of this pass. One atomic gives a job both its index and its first
// cluster, so the jobs come out sorted by first cluster with no prefix sum.
extern "C" __global__ void queue_clusters(ClusterArgs a) {
    RasterTotals& totals = a.scene.totals[0];
    for (auto i : items(commands_per_pass(a))) {
        if (i == 0) totals.first_entry = totals.entries;
        if (i < a.views.all.size) a.scene.large_lists[i].first = a.scene.large_lists[i].count;
        const unsigned index = i + (a.views.is_late ? commands_per_pass(a) : 0);
        const kernels::DrawCommand command = a.commands[index];
        const DrawSource& source = a.scene.sources[i % a.scene.sources.size];
        if (command.instance_count == 0 || command.index_count == 0 || source.cluster_count == 0) continue;
        const auto each =
            static_cast<unsigned>((1ULL * source.cluster_count * command.index_count - 1) / source.index_count + 1);
        const unsigned long long count = min(1ULL * each * command.instance_count, 1ULL << 31U),
                                 before = atomicAdd(&totals.jobs, (1ULL << 40U) + count);
        if ((before + count) << 24U >> 55U != 0) a.scene.leave_all_to_gl();
        if (before >> 40U < a.jobs.size) a.jobs[before >> 40U] = {static_cast<unsigned>(before), index, each};
    }
}
COST(queue_clusters, .bytes = sizeof(kernels::DrawCommand) + sizeof(DrawSource), .operations = 20);
COMPARE(queue_clusters, ignored(a.jobs));

__device__ ClusterJob find_job(const ClusterArgs& a, unsigned candidate, unsigned job_count) {
    unsigned low = 0;
    for (unsigned high = job_count; high - low > 1;) {
        const unsigned middle = (low + high) / 2;
        (a.jobs[middle].first <= candidate ? low : high) = middle;
    }
    return a.jobs[low];
}

// Back-face culling by the normal cone. It works in the part's own coordinates, so it holds for stretched and mirrored
// objects too. Snapping to subpixels can flip a triangle that is nearly edge on, so a margin keeps those.
__device__ bool faces_away(const kernels::Projection& projection, const Transform& placed,
                           const kernels::Cluster& cluster) {
    const Transform to_part = inverse(placed);
    const float3 ray = projection.is_orthographic ? transform_direction(to_part, projection.forward)
                                                  : xyz(cluster.sphere) - transform_point(to_part, projection.eye);
    return dot(ray, xyz(cluster.cone)) >
           (cluster.cone.w + 0.05F) * length(ray) + (projection.is_orthographic ? 0 : cluster.sphere.w);
}

__device__ bool is_drawn_now(const ClusterArgs& a, const DrawSource& source, const kernels::ClusterEntry& entry,
                             bool object_is_late) {
    const kernels::CullViews& views = a.views;
    // A skinned cluster has no bounds, so it is drawn in the same pass as its object.
    if (!views.culls || source.first_rest_vertex >= 0) return object_is_late == views.is_late;
    const unsigned view = entry.draw / a.scene.sources.size;
    const kernels::Cluster& cluster = a.scene.clusters[entry.cluster];
    const Transform placed = combine(a.scene.transforms[entry.object], a.scene.part_transforms[entry.copy]);
    const float4 sphere = transform_sphere(placed, cluster.sphere);
    if (!intersects(views.all[view].frustum, sphere)) return false;
    const kernels::Projection& projection = views.all[view].projection;
    const kernels::Facing facing = projection.is_lamp ? source.lamp_facing : source.facing;
    if (facing != kernels::Facing::both && faces_away(projection, placed, cluster)) return false;
    const bool is_postponed = object_is_late || was_hidden(views, views.all[view], kernels::bounds_of(sphere));
    return is_postponed == views.is_late &&
           !(is_postponed && is_hidden(views, views.all[view], kernels::bounds_of(sphere)));
}

// One thread culls one cluster of one instance. The late pass repeats the early pass's jobs, for the clusters that were
// postponed. If the list overflows, nothing is written past its end: GL draws the frame, and the list grows.
extern "C" __global__ void cull_clusters(ClusterArgs a) {
    RasterTotals& totals = a.scene.totals[0];
    const unsigned job_count = min(totals.job_count(), a.jobs.size);
    for (auto i : items(totals.candidates())) {
        const ClusterJob job = find_job(a, i, job_count);
        const unsigned index = job.command % a.scene.sources.size, instance = (i - job.first) / job.clusters_each;
        const DrawSource& source = a.scene.sources[index];
        const kernels::ClusterEntry entry{a.visible[a.commands[job.command].base_instance + instance / source.copies],
                                          source.first_cluster + (i - job.first) % job.clusters_each,
                                          source.first_copy + instance % source.copies,
                                          job.command % commands_per_pass(a)};
        if (!is_drawn_now(a, source, entry, job.command >= commands_per_pass(a))) continue;
        const unsigned slot = append(totals.entries);
        if (slot < a.entries.size)
            a.entries[slot] = entry;
        else
            a.scene.leave_all_to_gl();
    }
}
COST(cull_clusters, .items = a.scene.totals[0].candidates(), .bytes = sizeof(kernels::ClusterEntry), .operations = 300);
COMPARE(cull_clusters, unordered(a.entries), within(a.scene.totals, 1e-3));
