#pragma once

#include "gl/pass_context.h"
#include "particles/point_batch.h"
#include "render/image_cache.h"
#include "scene/view.h"

namespace heddle::render {

/// Draws batches of points in GL, as points, lines, billboards or sphere impostors, straight from the buffers that
/// kernels wrote. It skips the batches that are splatted.
class PointPass {
public:
    using Batches = std::span<const particles::PointBatch>;

    explicit PointPass(gl::PassContext& context);

    /// Draws the solid batches into the G-buffer, whose framebuffer is bound.
    void draw_spheres(Batches batches);
    /// Draws them into a shadow view, whose framebuffer is bound.
    void draw_shadows(Batches batches, const scene::View& view);
    /// Draws the liquid batches into a bound target of one float, which keeps the nearest.
    void draw_liquids(Batches batches);
    /// Draws the alpha-blended batches into the OIT lists, or else over the HDR picture, which is right only for one.
    /// `depth` is the picture's, for soft particles.
    void draw_sprites(Batches batches, const gl::Object& depth, bool into_lists);
    /// Adds the additive batches to the HDR picture. `transmittances` is from OitLists, or null.
    void draw_additive(Batches batches, const gl::Object& depth, const gl::Object* transmittances);
    /// Binds the batch's `point_material` for the next shader.
    void bind_material(const particles::PointBatch& batch);
    /// Draws debug lines. Each two of `ends` make one.
    void draw_outlines(interop::Storage& ends);

    ImageCache textures;

private:
    /// Binds its buffers and its material, and sets `variant_`.
    void bind(const particles::PointBatch& batch);
    void draw(const particles::PointBatch& batch, const char* variant = "");
    void read_depth(const gl::Object& depth);

    gl::PassContext& context_;
    gl::Api& gl_ = context_.gl;
    gl::Object material_;
    std::string variant_;
};

}  // namespace heddle::render
