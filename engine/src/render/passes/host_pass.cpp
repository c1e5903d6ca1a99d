#include "render/passes/host_pass.h"

#include <heddle/error.h>

#include <algorithm>
#include <array>

namespace heddle::render {
namespace {

/// Zero if there is no such attachment.
GLint describe(gl::Api& gl, GLenum attachment, GLenum what) {
    GLint type = GL_NONE, value = 0;
    gl.GetFramebufferAttachmentParameteriv(GL_DRAW_FRAMEBUFFER, attachment, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE,
                                           &type);
    if (type != GL_NONE) gl.GetFramebufferAttachmentParameteriv(GL_DRAW_FRAMEBUFFER, attachment, what, &value);
    return value;
}

/// Depth can be copied only between equal formats.
GLenum depth_format_of(gl::Api& gl, bool is_window) {
    const GLenum depth = is_window ? GL_DEPTH : GL_DEPTH_ATTACHMENT;
    const GLint bits = describe(gl, depth, GL_FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE);
    if (bits == 0) return 0;
    const bool has_stencil = describe(gl, is_window ? GL_STENCIL : depth, GL_FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE) > 0;
    if (describe(gl, depth, GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) == GL_FLOAT)
        return has_stencil ? GL_DEPTH32F_STENCIL8 : GL_DEPTH_COMPONENT32F;
    if (bits == 24) return has_stencil ? GL_DEPTH24_STENCIL8 : GL_DEPTH_COMPONENT24;
    return bits == 16 ? GL_DEPTH_COMPONENT16 : GL_DEPTH_COMPONENT32;
}

}  // namespace

HostTarget HostTarget::read(gl::Api& gl, const std::optional<HostProjection>& projection) {
    if (gl.CheckFramebufferStatus(GL_DRAW_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        throw Error(Blame::input, "draw a frame", "the bound framebuffer is not complete",
                    "Bind the one to draw into, and set the viewport, before `step`.");
    const auto get = [&](GLenum name) {
        std::array<GLint, 4> values{};
        gl.GetIntegerv(name, values.data());
        return values;
    };
    const auto [left, bottom, width, height] = get(GL_VIEWPORT);
    HostTarget target{static_cast<GLuint>(get(GL_DRAW_FRAMEBUFFER_BINDING)[0]),
                      {left, bottom},
                      {std::clamp(width, 1, 16384), std::clamp(height, 1, 16384)},
                      get(GL_CLIP_ORIGIN)[0] == GL_UPPER_LEFT};
    const auto color = static_cast<GLenum>(get(GL_DRAW_BUFFER0)[0]);
    target.is_linear = target.framebuffer != 0 && color != GL_NONE &&
                       describe(gl, color, GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) == GL_FLOAT;
    if (!projection) return target;

    target.depth_format = depth_format_of(gl, target.framebuffer == 0);
    std::array<GLfloat, 2> range{};
    gl.GetFloatv(GL_DEPTH_RANGE, range.data());
    const bool is_signed = get(GL_CLIP_DEPTH_MODE)[0] == GL_NEGATIVE_ONE_TO_ONE;
    const float scale = (range[1] - range[0]) * (is_signed ? 0.5F : 1), offset = range[0] + (is_signed ? scale : 0);
    const auto [a, b, c, d] = *projection;
    target.to_depth = {a * scale + c * offset, b * scale + d * offset, c, d};
    const bool grows = (a * d - b * c) * scale > 0;
    target.farthest = grows ? std::max(range[0], range[1]) : std::min(range[0], range[1]);
    return target;
}

void HostPass::draw(const HostTarget& target, const char* job, int2 corner) {
    context_.use("host.glsl", {}, job);
    gl_.Uniform3i(0, corner.x, corner.y, target.is_upside_down ? 1 : 0);
    gl_.Uniform4f(1, target.to_depth.x, target.to_depth.y, target.to_depth.z, target.to_depth.w);
    gl_.Uniform2f(2, target.farthest, target.is_linear ? 1 : 0);
    context_.draw_full_screen();
}

void HostPass::take_depth(const HostTarget& target) {
    if (copy_size_ != target.size || copy_format_ != target.depth_format) {
        depth_copy_ = gl::make_texture(gl_, "the host's depth", target.depth_format, target.size);
        copy_framebuffer_ = gl::make_framebuffer(gl_, {}, depth_copy_);
        copy_size_ = target.size;
        copy_format_ = target.depth_format;
    }
    const auto [width, height] = target.size;
    const auto [left, bottom] = target.corner;
    gl_.BlitNamedFramebuffer(target.framebuffer, copy_framebuffer_.get(), left, bottom, left + width, bottom + height,
                             0, 0, width, height, GL_DEPTH_BUFFER_BIT, GL_NEAREST);
    context_.bind_texture(gl::slot::source_unit, depth_copy_);
    draw(target, "#define TAKES_DEPTH\n", {0, 0});
}

void HostPass::give(const HostTarget& target, const Targets& targets) {
    gl_.BindFramebuffer(GL_FRAMEBUFFER, target.framebuffer);
    gl_.Viewport(target.corner.x, target.corner.y, target.size.width, target.size.height);
    gl_.ColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    if (target.depth_format != 0) {
        gl_.Enable(GL_DEPTH_TEST);
        gl_.DepthMask(GL_TRUE);
        gl_.DepthFunc(GL_ALWAYS);
        context_.bind_texture(gl::slot::gbuffer_unit, targets.gbuffer);
        context_.bind_texture(gl::slot::source_unit, targets.depth());
        draw(target, "#define GIVES_DEPTH\n", target.corner);
        gl_.DepthFunc(GL_GREATER);
        gl_.Disable(GL_DEPTH_TEST);
    }
    gl_.ColorMaski(0, GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    gl_.Enable(GL_BLEND);
    gl_.BlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    context_.bind_texture(gl::slot::source_unit, targets.shown);
    draw(target, "", target.corner);
    gl_.Disable(GL_BLEND);
    gl_.ColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
}

}  // namespace heddle::render
