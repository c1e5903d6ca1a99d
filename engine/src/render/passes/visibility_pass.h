#pragma once

#include "render/passes/mesh_pass.h"
#include "visibility/rasteriser.h"

namespace heddle::render {

static_assert(offsetof(kernels::Cluster, first_index) == 40 && sizeof(assets::VertexDetail) == 24,
              "shaders/passes/resolve.glsl reads them");

/// GL's side of visibility buffer rendering (visibility/rasteriser.h): resolves each triangle's id into G-buffer
/// values.
class VisibilityPass {
public:
    explicit VisibilityPass(gl::PassContext& context) : context_(context) {}

    /// Whether the driver has indirect draw counts, and buffer textures that reach all of `geometry`.
    [[nodiscard]] bool can_draw(const scene::Geometry& geometry) const {
        return gl_.ARB_indirect_parameters != 0 &&
               std::max(geometry.indices.size(), 3 * geometry.details.size()) <= max_texels_;
    }

    /// Replaces each triangle id in the G-buffer with the material and the normal of its surface there.
    void resolve(const visibility::Rasteriser& rasteriser, MeshPass& meshes, const scene::Geometry& geometry,
                 const Targets& targets) {
        meshes.use_with_objects("resolve.glsl");
        context_.bind_buffer(gl::slot::cluster_entries_unit, GL_RGBA32UI, rasteriser.entries.gl_name());
        context_.bind_buffer(gl::slot::indices_unit, GL_R32UI, geometry.indices.gl_name());
        context_.bind_buffer(gl::slot::vertices_unit, GL_RGBA32UI, geometry.vertices.gl_name());
        context_.bind_buffer(gl::slot::vertex_details_unit, GL_RG32UI, geometry.details.gl_name());
        context_.bind_storage(gl::slot::clusters_block, geometry.clusters.gl_name());
        context_.bind_texture(gl::slot::depth_unit, targets.depth());
        if (targets.lobes)
            gl_.BindImageTexture(gl::slot::lobes_image, targets.lobes.get(), 0, GL_FALSE, 0, GL_WRITE_ONLY,
                                 GL_RGBA32UI);
        context_.fill(targets.gbuffer, GL_READ_WRITE, GL_RGBA32UI, targets.size);
    }

private:
    gl::PassContext& context_;
    gl::Api& gl_ = context_.gl;
    std::size_t max_texels_ = static_cast<std::size_t>(gl::get_integer(gl_, GL_MAX_TEXTURE_BUFFER_SIZE));
};

}  // namespace heddle::render
