#pragma once

#include "scene/objects.h"

namespace heddle::visibility {

/// One indirect draw: one LOD range (a shape) of one part of a batch, for its plain, mirrored or faded objects.
struct Draw {
    /// The render state of a draw. Draws are bucketed by it, so that each kind is one multi-draw indirect call.
    struct Kind {
        bool is_faded;
        Alpha alpha;
        scene::Shading shading;
        Topology topology;
        kernels::Facing facing, lamp_facing;
        bool casts_shadow;
        bool is_plain_points;                           ///< If so, it can be splatted.
        bool has_clusters;                              ///< If so, the compute rasteriser can draw it.
        const scene::Characters* skinned_in_shader;     ///< Null unless the vertex shader skins it.
        auto operator<=>(const Kind&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 misreads it
    };

    [[nodiscard]] const assets::Shape& shape() const { return run->part->shapes[shape_index]; }

    const scene::Batch* batch;
    const scene::Batch::Run* run;
    unsigned shape_index;
    bool mirrored;  ///< By the object's transform and the part's together.
    Kind kind;
    kernels::DrawSource source;
    std::size_t rank = 0;  ///< Among its batch's draws.
};

/// `Draw` in shaders/include/objects.glsl.
struct ShaderDraw {
    Transform part;
    unsigned material_and_flags;
    int first_rest_vertex;
    unsigned first_copy, copies;
    float point_size;
    unsigned base_vertex, lod;
};
static_assert(sizeof(ShaderDraw) == 80 && offsetof(ShaderDraw, material_and_flags) == 48);

/// Every draw that the scene's batches could need, before culling. The culler writes a command for each in each view.
/// Each kind has a range of the tables, with room to spare, so a change rewrites only its own rows. All are laid out
/// again when a range overflows, or when the tables are mostly empty.
class DrawList : core::NonCopyable {
public:
    /// Totals over all objects, at full detail.
    struct Amounts {
        std::uint64_t triangles = 0, clusters = 0, plain_points = 0, shadow_casters = 0;
    };
    struct Bucket {
        std::size_t first = 0, capacity = 0;
        std::vector<Draw> draws;
    };

    explicit DrawList(interop::BufferManager& buffers);

    /// Between frames: catches up with the batches that have changed.
    void update(scene::Batches& scene_batches);

    [[nodiscard]] const std::map<Draw::Kind, Bucket>& buckets() const { return buckets_; }
    /// The rows of `sources` and `shader_draws`. The spare ones draw nothing.
    [[nodiscard]] std::size_t size() const { return sources.size(); }
    [[nodiscard]] const Amounts& amounts() const { return amounts_; }
    /// Whether any draw that the compute rasteriser cannot take may write depth.
    [[nodiscard]] bool has_solids_for_gl() const;

    interop::Pool<kernels::Batch> batches;
    interop::Pool<kernels::DrawSource> sources;
    interop::Pool<ShaderDraw> shader_draws;
    /// Whether any draw so far has had several copies of a part, or points. They stay set, to spare shader rebuilds.
    bool has_had_copies = false, has_had_points = false;

private:
    struct Entry {
        std::shared_ptr<const scene::Batch> batch;
        unsigned revision;
        Amounts amounts = {};
        std::vector<std::pair<Bucket*, std::size_t>> draws = {};
    };

    void add_draws(Entry& entry);
    void remove_draws(Entry& entry);
    void count_in(Entry& entry, const Amounts& now);
    void lay_out(bool shrinks);
    void write_rows(const Bucket& bucket, std::size_t first, std::size_t count);

    std::map<unsigned, Entry> entries_;  ///< By batch.
    std::map<Draw::Kind, Bucket> buckets_;
    std::map<const Bucket*, std::set<std::size_t>> stale_rows_;
    std::size_t draw_count_ = 0;
    bool needs_layout_ = true;
    Amounts amounts_;
};

}  // namespace heddle::visibility
