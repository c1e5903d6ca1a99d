// Joins what kernels drew with what GL drew. A data-centre GPU takes as long to clear or write a depth buffer as
// kernels take to draw a large scene, so these touch it only if they must.
#pragma once

#include "gl/pass_context.h"
#include "render/targets.h"
#include "visibility/rasteriser.h"

namespace heddle::render {

/// In place of a clear of the bound depth buffer, if GL is to draw there only should `rasteriser` overflow.
inline void clear_on_overflow(gl::PassContext& context, const visibility::Rasteriser& rasteriser) {
    context.use("write_depth.glsl", {}, "#define CLEARS\n");
    context.gl.DepthFunc(GL_ALWAYS);
    context.draw_indirect(rasteriser.totals.gl_name(), offsetof(kernels::RasterTotals, clear));
    context.gl.DepthFunc(GL_GREATER);
}

/// For a shader that includes shaders/include/overflow.glsl. `rasteriser` is null unless `clear_on_overflow` was used.
inline const char* bind_overflow(gl::PassContext& context, const visibility::Rasteriser* rasteriser) {
    if (rasteriser == nullptr) return "";
    context.bind_buffer(gl::slot::second_source_unit, GL_R32UI, rasteriser->totals.gl_name());
    return "#define DRAWS_ON_OVERFLOW\n";
}

/// Depth-tests a kernel's `words`, of 64 bits for each pixel, into the G-buffer and `Targets::merged_depth`. The shader
/// in `file` decodes them. For `sole_rasteriser`, see `bind_overflow`.
inline void merge_pixels(gl::PassContext& context, Targets& targets, const char* file, GLuint words,
                         const visibility::Rasteriser* sole_rasteriser = nullptr) {
    if (!targets.merged_depth)
        targets.merged_depth = gl::make_texture(context.gl, "the merged depth", GL_R32F, targets.room);
    context.use(file, {}, bind_overflow(context, sole_rasteriser));
    context.bind_buffer(gl::slot::kernel_pixels_unit, GL_RG32UI, words);
    context.bind_texture(gl::slot::depth_unit, targets.depth());
    context.gl.BindImageTexture(gl::slot::depth_image, targets.merged_depth.get(), 0, GL_FALSE, 0, GL_WRITE_ONLY,
                                GL_R32F);
    context.fill(targets.gbuffer, GL_WRITE_ONLY, GL_RGBA32UI, targets.size);
    targets.is_depth_merged = true;
}

/// Before GL tests depth again: copies the merged depth to the depth buffer, which is bound.
inline void restore_depth_buffer(gl::PassContext& context, Targets& targets) {
    if (!std::exchange(targets.is_depth_merged, false)) return;
    context.use("write_depth.glsl");
    context.bind_texture(gl::slot::depth_unit, targets.merged_depth);
    context.gl.DepthFunc(GL_ALWAYS);
    context.gl.ColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    context.draw_full_screen();
    context.gl.ColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    context.gl.DepthFunc(GL_GREATER);
}

}  // namespace heddle::render
