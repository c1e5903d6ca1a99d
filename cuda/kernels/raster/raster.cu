// A software rasteriser for small triangles, on which the hardware is slowest. It reads the list of meshlets, and
// writes a depth and a triangle id to the visibility buffer, or a depth to a shadow map, with atomicMax. Large and
// clipped triangles are listed for large_triangles.cu. shaders/passes/resolve.glsl then turns the ids into the
// G-buffer.
#include "cluster_batch.cuh"
#include "triangle_setup.cuh"

using kernels::Cluster, kernels::ClusterBatch, kernels::TriangleClass, kernels::PlacedCluster, kernels::RasterArgs,
    kernels::ScreenVertex, kernels::TriangleSetup, kernels::Triangle;

TUNABLE(int, largest_box, 1024, 0, 4096);  // In pixels. Triangles with larger boxes are drawn in tiles

__device__ unsigned entries_to_draw(const RasterArgs& a) {
    const kernels::RasterTotals& totals = a.scene.totals[0];
    return min(totals.entries, a.entries.size) - min(totals.first_entry, a.entries.size);
}

__device__ Triangle set_up(const RasterArgs& a, const PlacedCluster& cluster, ScreenVertex p, ScreenVertex q,
                           ScreenVertex r) {
    const int max_pixels = min(largest_box, kernels::max_box_pixels);
    return classify(a.views[cluster.view].projection, cluster.facing, max_pixels, p, q, r);
}

// Rasterises a whole cluster in one thread. `on_screen(v)` returns its vertex v, projected.
template <class OnScreen>
__device__ void draw_alone(const RasterArgs& a, const PlacedCluster& cluster, OnScreen on_screen) {
    for (unsigned index = 0; index < cluster.triangle_count; ++index) {
        const uchar4 corners = a.cluster_triangles[cluster.first_triangle + index];
        const Triangle t = set_up(a, cluster, on_screen(corners.x), on_screen(corners.y), on_screen(corners.z));
        if (t.kind == TriangleClass::large) cluster.list_large(a, index, corners);
        if (t.kind != TriangleClass::filled) continue;
        const TriangleSetup setup(a, cluster.view, cluster.first_id + index, t);
        for (int row = 0; row < t.size.y; ++row) {
            for (int column = 0; column < t.size.x; ++column) setup.plot(a, column, row);
        }
    }
}

// One thread rasterises one cluster. It projects a vertex again for every triangle that uses it.
extern "C" __global__ void rasterise(RasterArgs a) {
    for (auto i : items(entries_to_draw(a))) {
        const PlacedCluster cluster(a, a.scene.totals[0].first_entry + i);
        draw_alone(a, cluster, [&](unsigned v) { return snap(a.views[cluster.view].projection, cluster.load(a, v)); });
    }
}
// This is the cost of a full cluster that covers few pixels, with each vertex projected once and read from the cache.
COST(rasterise, .items = entries_to_draw(a), .bytes = sizeof(kernels::ClusterEntry),
     .operations = 30 * Cluster::max_vertices + 25 * Cluster::max_triangles);
// Rounding can move a corner by a subpixel, and so give a pixel to the next triangle.
COMPARE(rasterise, within(a.visibility_buffer, 1e-4, 0.002), within(a.shadows, 1e-4, 0.002),
        within(a.scene.totals, 1e-2), within(a.scene.large_lists, 1e-2), ignored(a.large), ignored(a.large_boxes));

// Projects each vertex once, into an array, which is faster on a CPU. A GPU runs so many threads that their arrays do
// not fit its caches, so there it is slower, and the more so the higher the occupancy.
extern "C" __global__ void rasterise_from_array(RasterArgs a) {
    for (auto i : items(entries_to_draw(a))) {
        const PlacedCluster cluster(a, a.scene.totals[0].first_entry + i);
        ScreenVertex screen[Cluster::max_vertices];
        for (unsigned v = 0; v < cluster.vertex_count; ++v)
            screen[v] = snap(a.views[cluster.view].projection, cluster.load(a, v));
        draw_alone(a, cluster, [&](unsigned v) { return screen[v]; });
    }
}
VARIANT(rasterise_from_array, rasterise, cpu);

// Fills each lane's triangle. A warp takes as long as its largest triangle, so all lanes fill the large ones together.
// The more lanes have work of their own, the larger a triangle must be to be shared.
__device__ void fill_by_warp(const RasterArgs& a, const TriangleSetup& setup, unsigned lane) {
    const int max_alone = 4 + 2 * __popc(__ballot_sync(~0U, setup.pixels > 4));
    if (setup.pixels <= max_alone) setup.fill(a);
    for (unsigned large = __ballot_sync(~0U, setup.pixels > max_alone); large != 0; large &= large - 1)
        from_lane(setup, __ffs(large) - 1).fill_together(a, static_cast<int>(lane));
}

// Rasterises the projected clusters from `first` up to `end`, with a lane for each triangle.
__device__ void draw(const RasterArgs& a, const ClusterBatch& batch, unsigned lane, unsigned first, unsigned end) {
    const unsigned base = batch.starts[first].vertex, end_triangle = batch.starts[end].triangle;
    unsigned owner = first;
#pragma unroll 1
    for (unsigned next = batch.starts[first].triangle; next < end_triangle; next += 32) {
        const unsigned number = min(next + lane, end_triangle - 1);
        while (number >= batch.starts[owner + 1].triangle) ++owner;
        const PlacedCluster& cluster = batch.clusters[owner];
        const ClusterBatch::Start start = batch.starts[owner];
        const unsigned index = number - start.triangle;
        const uchar4 corners = a.cluster_triangles[cluster.first_triangle + index];
        const ScreenVertex* screen = batch.screen + (start.vertex - base);
        const Triangle t = set_up(a, cluster, screen[corners.x], screen[corners.y], screen[corners.z]);
        const TriangleClass kind = next + lane < end_triangle ? t.kind : TriangleClass::dropped;
        if (!__any_sync(~0U, kind != TriangleClass::dropped)) continue;
        if (kind == TriangleClass::large) cluster.list_large(a, index, corners);
        const bool fills = kind == TriangleClass::filled;
        fill_by_warp(a, fills ? TriangleSetup(a, cluster.view, cluster.first_id + index, t) : TriangleSetup{}, lane);
    }
    __syncwarp();
}

constexpr unsigned block_warps = 4;

// A warp takes many clusters at once, since most clusters of a distant scene have too few triangles to keep it busy.
// Their vertices are in shared memory, so loads coalesce and no thread needs an array. A batch is strided across the
// list to balance the load, because clusters that are large on screen are neighbours there.
extern "C" __global__ void __launch_bounds__(32 * block_warps, 8) rasterise_by_warp(RasterArgs a) {
    __shared__ ClusterBatch batches[block_warps];
    const unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    const unsigned count = entries_to_draw(a), warps = gridDim.x * block_warps;
    ClusterBatch& batch = batches[warp];
    for (unsigned i = blockIdx.x * block_warps + warp; i < count; i += ClusterBatch::max_clusters * warps) {
        const unsigned own = i + lane * warps;
        batch.place(a, lane, own < count, a.scene.totals[0].first_entry + own);
        for (unsigned first = 0; first < ClusterBatch::max_clusters;) {
            const unsigned end = batch.project(a, lane, first);
            draw(a, batch, lane, first, end);
            first = end;
        }
    }
}
VARIANT(rasterise_by_warp, rasterise);
