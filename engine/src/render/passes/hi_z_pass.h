#pragma once

#include "render/passes/shadow_maps.h"
#include "render/targets.h"
#include "visibility/depth_pyramid.h"
#include "visibility/rasteriser.h"

namespace heddle::render {

/// Writes the first level of one view's Hi-Z pyramid, from GL's depth and the compute rasteriser's together.
/// `shadows` may be null for the camera's view. `rasteriser` is null if GL draws every triangle.
inline void reduce_depth(gl::PassContext& context, const Targets& targets, const ShadowMaps* shadows,
                         const visibility::DepthPyramid& pyramid, const visibility::Rasteriser* rasteriser,
                         const scene::View& view, std::size_t index) {
    constexpr std::array variants{"", "#define OF_SHADOW\n", "#define WITH_KERNELS\n",
                                  "#define OF_SHADOW\n#define WITH_KERNELS\n"};
    const bool of_shadow = view.is_shadow();
    context.use("hi_z.glsl", "", variants[(of_shadow ? 1U : 0U) + (rasteriser != nullptr ? 2U : 0U)]);
    context.bind_texture(gl::slot::depth_unit, targets.depth());
    if (shadows != nullptr) shadows->bind();
    if (rasteriser != nullptr)
        context.bind_buffer(gl::slot::kernel_pixels_unit, of_shadow ? GL_R32UI : GL_RG32UI,
                            of_shadow ? rasteriser->shadows.gl_name() : rasteriser->visibility_buffer.gl_name());
    const int2 size = view.projection.size, tiles = kernels::tiles_in(size, 0);
    context.gl.Uniform4i(0, size.x, size.y, view.target, static_cast<GLint>(pyramid.first_tile(index)));
    context.bind_storage(gl::slot::output_block, pyramid.tiles.gl_name());
    gl::dispatch_per_pixel(context.gl, {tiles.x, tiles.y});
}

}  // namespace heddle::render
