#pragma once

#include <heddle/layer.h>

#include <cmath>

#include "gl/pass_context.h"

namespace heddle::render {

/// Caches a canvas that stays the same for some frames in a texture. Compositing that in a compute pass costs less than
/// blending its triangles again.
class StillCanvas {
public:
    StillCanvas(gl::PassContext& context, Size room)
        : context_(context),
          room_(room),
          texture_(gl::make_texture(gl_, "the picture of a canvas", GL_RGBA8, room)),
          framebuffer_(gl::make_framebuffer(gl_, texture_)) {}

    [[nodiscard]] Size room() const { return room_; }
    [[nodiscard]] bool shows(const std::shared_ptr<const Canvas>& canvas, Size size) const {
        return canvas_ == canvas && size_ == size;
    }
    /// Clears the picture and binds its framebuffer, for the caller to draw `canvas` into.
    void begin(const std::shared_ptr<const Canvas>& canvas, Size size) {
        size_ = size;
        canvas_ = canvas;
        const auto width = static_cast<float>(size_.width), height = static_cast<float>(size_.height);
        float2 low{width, height}, high{0, 0};
        for (const Canvas::Corner& corner : canvas->corners) {
            // In this order of arguments, a NaN is passed over.
            low = {std::min(low.x, corner.position.x), std::min(low.y, corner.position.y)};
            high = {std::max(high.x, corner.position.x), std::max(high.y, corner.position.y)};
        }
        const auto pixel = [](float edge, float limit) { return static_cast<int>(std::clamp(edge, 0.0F, limit)); };
        const int right = pixel(std::ceil(high.x), width), top = size_.height - pixel(low.y, height);
        left_ = pixel(low.x, width);
        bottom_ = size_.height - pixel(std::ceil(high.y), height);
        area_ = {std::max(right - left_, 0), std::max(top - bottom_, 0)};

        gl_.ClearTexSubImage(texture_.get(), 0, left_, bottom_, 0, area_.width, area_.height, 1, GL_RGBA,
                             GL_UNSIGNED_BYTE, nullptr);
        gl_.BindFramebuffer(GL_FRAMEBUFFER, framebuffer_.get());
    }

    void composite(const gl::Object& picture) {
        context_.use("still_canvas.glsl");
        gl_.Uniform4i(0, left_, bottom_, area_.width, area_.height);
        context_.bind_texture(gl::slot::source_unit, texture_);
        context_.fill(picture, GL_READ_WRITE, GL_RGBA8, area_);
    }

private:
    gl::PassContext& context_;
    gl::Api& gl_ = context_.gl;
    Size room_, size_;
    gl::Object texture_, framebuffer_;
    std::shared_ptr<const Canvas> canvas_;
    int left_ = 0, bottom_ = 0;  ///< Of the area that the canvas covers.
    Size area_;
};

}  // namespace heddle::render
