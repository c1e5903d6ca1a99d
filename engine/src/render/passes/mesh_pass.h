#pragma once

#include "render/materials.h"
#include "render/passes/deferred_lighting.h"
#include "visibility/world.h"

namespace heddle::render {

/// Draws the objects with multi-draw indirect, from the commands that the culler wrote: into the G-buffer, the shadow
/// maps, the OIT lists or the picking target. There is one call for each Draw::Kind.
class MeshPass {
public:
    explicit MeshPass(gl::PassContext& context);

    /// Before a frame's draws, and after its main phase. `defines` are the frame's GLSL macros.
    void prepare(const visibility::World& world, std::string_view defines, float point_scale);

    /// Which commands to draw.
    struct Selection {
        visibility::CullPass pass;
        bool is_last;
        /// The compute rasteriser's RasterTotals, or zero. If it is set, GL draws what has meshlets only when one of
        /// that rasteriser's lists overflowed, and then in the frame's last pass.
        GLuint raster_totals = 0;

        [[nodiscard]] bool defers(const visibility::Draw::Kind& kind) const {
            return kind.has_clusters && raster_totals != 0 && !is_last;
        }
    };
    void bind_objects() const;
    /// After `bind_objects`, which may serve many views.
    void draw_shadow(const scene::View& view, std::size_t index, const Selection& selection);
    /// Writes the G-buffer. That includes the fully opaque pixels of blended materials.
    void draw_solid(bool with_plain_points, const Selection& selection);
    void draw_blended(const LightingInputs& lighting);
    /// For picking: draws each object of the early pass as its index.
    void draw_ids();
    /// Binds the objects and materials for another pass, which includes objects.glsl and material.glsl.
    void use_with_objects(const char* file);
    [[nodiscard]] bool has(scene::Shading shading) const;
    [[nodiscard]] bool has_blended() const;
    /// Whether any draw that casts a shadow has no meshlets.
    [[nodiscard]] bool has_casters_for_gl() const;
    void release_buffers() const;

    Materials materials;

private:
    /// One multi-draw indirect call.
    struct Call {
        visibility::Draw::Kind kind;
        std::size_t first, count;
    };

    void bind() const;
    void bind_commands() const;
    /// For a call that the shader skins, it also binds the joints.
    void use(const char* file, const char* variant, const Call* call = nullptr);
    /// If `count_buffer` is set, the `redraws` of its RasterTotals is the draw count, which is usually zero.
    void draw(const Call& call, std::size_t view, visibility::CullPass pass, GLuint count_buffer = 0) const;
    void draw_selected(const Call& call, std::size_t view, const Selection& selection) const;

    gl::PassContext& context_;
    gl::Api& gl_ = context_.gl;
    gl::Object vertex_array_;
    std::vector<Call> calls_;
    std::string defines_, variant_;
    const visibility::World* world_ = nullptr;
    float point_scale_ = 1;
};

}  // namespace heddle::render
