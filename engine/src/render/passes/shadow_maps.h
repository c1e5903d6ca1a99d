#pragma once

#include <functional>

#include "render/passes/merge_pass.h"
#include "scene/view.h"

namespace heddle::render {

/// Shadow maps: a depth texture array with a layer for each shadow view. The sun's cascades have one
/// (visibility/cascades.h), and point and spot lights share another (visibility/light_shadows.h).
class ShadowMaps {
public:
    /// `like` is one of the views. A light's is in perspective, and so needs more than 16 bits.
    ShadowMaps(gl::PassContext& context, const scene::View& like, int layers)
        : context_(context),
          side_(like.projection.size.x),
          layers_(layers),
          is_local_(like.is_local()),
          depth_(gl::make_texture(gl_, is_local_ ? "the lights' shadow maps" : "the shadow maps",
                                  is_local_ ? GL_DEPTH_COMPONENT32F : GL_DEPTH_COMPONENT16, {side_, side_}, 1,
                                  layers)) {
        for (GLint layer = 0; layer < layers; ++layer) {
            const GLuint framebuffer = framebuffers_.emplace_back(gl::make_framebuffer(gl_)).get();
            gl_.NamedFramebufferTextureLayer(framebuffer, GL_DEPTH_ATTACHMENT, depth_.get(), 0, layer);
            gl_.NamedFramebufferDrawBuffer(framebuffer, GL_NONE);
        }
    }

    [[nodiscard]] bool suits(const scene::View& like, int layers) const {
        return layers == layers_ && like.projection.size.x == side_;
    }

    /// Calls `draw_casters` with the view's layer bound. It first clears that, unless it `accumulates`.
    void draw(const scene::View& view, bool accumulates, const std::function<void()>& draw_casters) {
        constexpr float farthest = 0;
        const GLuint framebuffer = framebuffers_[static_cast<std::size_t>(view.target)].get();
        gl_.BindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        gl_.Viewport(0, 0, side_, side_);
        gl_.Enable(GL_DEPTH_TEST);
        gl_.DepthMask(GL_TRUE);
        if (!accumulates) gl_.ClearNamedFramebufferfv(framebuffer, GL_DEPTH, 0, &farthest);
        const int4 used = scissor_of(view);
        if (!is_local_) gl_.Enable(GL_DEPTH_CLAMP);
        gl_.Enable(GL_SCISSOR_TEST);
        gl_.Scissor(used.x, used.y, used.z, used.w);
        draw_casters();
        gl_.Disable(GL_SCISSOR_TEST);
        gl_.Disable(GL_DEPTH_CLAMP);
        is_merged_ = false;
    }

    /// Keeps the nearest of GL's depth and those in one or two buffers that kernels drew, in a second texture. A
    /// compute shader cannot write depth, and a fragment shader over the maps would cost more than the kernels save.
    /// Views write different layers, so the caller issues one memory barrier after them all. For `sole_rasteriser`, see
    /// `bind_overflow`.
    void merge(const scene::View& view, std::size_t first_texel, std::span<const GLuint> rasterised,
               const visibility::Rasteriser* sole_rasteriser) {
        const GLenum format = is_local_ ? GL_R32F : GL_R16;
        if (!merged_) merged_ = gl::make_texture(gl_, "the merged shadow maps", format, {side_, side_}, 1, layers_);
        context_.use("merge_shadows.glsl", {},
                     std::string(rasterised.size() > 1 ? "#define HAS_SECOND\n" : "") +
                         bind_overflow(context_, sole_rasteriser));
        context_.bind_texture(gl::slot::shadow_maps_unit, depth_);
        context_.bind_buffer(gl::slot::kernel_pixels_unit, GL_R32F, rasterised.front());
        if (rasterised.size() > 1) context_.bind_buffer(gl::slot::source_unit, GL_R32F, rasterised.back());
        const int4 used = scissor_of(view);
        gl_.Uniform4i(0, used.x, used.y, view.target, static_cast<GLint>(first_texel));
        gl_.BindImageTexture(gl::slot::target_image, merged_.get(), 0, GL_TRUE, 0, GL_WRITE_ONLY, format);
        gl_.DispatchCompute(static_cast<GLuint>(used.z + 15) / 16, static_cast<GLuint>(used.w + 15) / 16, 1);
        is_merged_ = true;
    }

    void bind() const {
        context_.bind_texture(is_local_ ? gl::slot::light_shadow_maps_unit : gl::slot::shadow_maps_unit,
                              is_merged_ ? merged_ : depth_);
    }

private:
    /// The part of the view's layer that is read: left, bottom, width and height, in texels.
    [[nodiscard]] int4 scissor_of(const scene::View& view) const {
        const float4 used = view.used * static_cast<float>(side_);
        const int left = static_cast<int>(used.x), bottom = static_cast<int>(used.y);
        return {left, bottom, std::min(static_cast<int>(used.z) + 2, side_) - left,
                std::min(static_cast<int>(used.w) + 2, side_) - bottom};
    }

    gl::PassContext& context_;
    gl::Api& gl_ = context_.gl;
    int side_, layers_;
    bool is_local_;
    gl::Object depth_, merged_;
    bool is_merged_ = false;
    std::vector<gl::Object> framebuffers_;
};

}  // namespace heddle::render
