#pragma once

#include "particles/splatter.h"
#include "render/passes/deferred_lighting.h"
#include "render/passes/point_pass.h"

namespace heddle::render {

/// Screen-space fluid rendering: draws the depth of the particles' spheres, smooths it into one surface, and shades
/// that into the HDR picture, with refraction of what is behind.
class LiquidPass {
public:
    LiquidPass(gl::PassContext& context, PointPass& points, Size room)
        : context_(context),
          points_(points),
          nearest_(gl::make_texture(gl_, "the liquid as drawn", GL_R32F, room)),
          framebuffer_(gl::make_framebuffer(gl_, nearest_)),
          surface_(gl::make_texture(gl_, "the liquid's surface", GL_RG32F, room)),
          smoothed_in_x_(gl::make_texture(gl_, "the liquid, half smoothed", GL_RG32F, room)),
          background_(gl::make_texture(gl_, "what is behind the liquid", GL_RGBA16F, room)) {}

    /// Finds the nearest sphere in each pixel, of those that GL draws and those that are splatted.
    void find_surface(const particles::PointWork& work, const particles::Splatter& splatter, Size size) {
        size_ = size;
        constexpr std::array<float, 4> nothing{};
        gl_.BindFramebuffer(GL_FRAMEBUFFER, framebuffer_.get());
        gl_.Viewport(0, 0, size_.width, size_.height);
        gl_.ClearNamedFramebufferfv(framebuffer_.get(), GL_COLOR, 0, nothing.data());
        points_.draw_liquids(work.batches);
        if (work.splats_liquid())
            context_.bind_buffer(gl::slot::kernel_pixels_unit, GL_RG32UI, splatter.liquid->gl_name());
        context_.use("liquid_start.glsl", {}, work.splats_liquid() ? "#define SPLATTED\n" : "");
        fill(nearest_, surface_);
    }

    void shade(const particles::PointBatch& batch, const Targets& targets, const LightingInputs& lighting) {
        points_.bind_material(batch);
        context_.use("liquid_smooth.glsl");
        // Each round is narrower, and removes the steps that the gaps between the last one's samples left.
        for (const float diameters : {2.2F, 1.3F, 0.5F}) {
            gl_.Uniform2f(0, diameters, 0);
            fill(surface_, smoothed_in_x_);
            gl_.Uniform2f(0, 0, diameters);
            fill(smoothed_in_x_, surface_);
        }
        gl_.CopyImageSubData(targets.hdr.get(), GL_TEXTURE_2D, 0, 0, 0, 0, background_.get(), GL_TEXTURE_2D, 0, 0, 0, 0,
                             size_.width, size_.height, 1);
        context_.use("liquid_shade.glsl", lighting.defines);
        lighting.bind();
        context_.bind_texture(gl::slot::second_source_unit, background_);
        context_.bind_texture(gl::slot::source_unit, surface_);
        context_.bind_texture(gl::slot::depth_unit, targets.depth());
        context_.fill(targets.hdr, GL_WRITE_ONLY, GL_RGBA16F, size_);
    }

private:
    void fill(const gl::Object& source, const gl::Object& target) {
        context_.bind_texture(gl::slot::source_unit, source);
        context_.fill(target, GL_WRITE_ONLY, GL_RG32F, size_);
    }

    gl::PassContext& context_;
    gl::Api& gl_ = context_.gl;
    PointPass& points_;
    Size size_;
    gl::Object nearest_, framebuffer_, surface_, smoothed_in_x_, background_;
};

}  // namespace heddle::render
