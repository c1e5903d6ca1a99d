// A dynamic texture, whose pixels the host or a kernel writes. Use it on its engine's thread.
#pragma once

#include <heddle/buffer.h>
#include <heddle/mesh.h>

namespace heddle {

/// From `Engine::add_texture`. What is written to its pixels shows in the same frame, wherever `texture` is used.
class WrittenTexture {
public:
    WrittenTexture(std::shared_ptr<const Image> image, Buffer<uchar4> pixels)
        : image_(std::move(image)), pixels_(std::move(pixels)) {}

    [[nodiscard]] Size size() const { return image_->size; }
    /// As in an Image: 8-bit RGBA, top row first.
    [[nodiscard]] const Buffer<uchar4>& pixels() const { return pixels_; }
    /// For a material, or for its `image` to be given to the HUD or to a PointLook. That image keeps the first pixels.
    [[nodiscard]] Texture texture() const { return {image_}; }

private:
    std::shared_ptr<const Image> image_;
    Buffer<uchar4> pixels_;
};

}  // namespace heddle
