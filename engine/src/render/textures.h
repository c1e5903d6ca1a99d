#pragma once

#include <heddle/image.h>

#include <array>
#include <map>
#include <memory>

#include "gl/objects.h"

namespace heddle::render {

/// Every material's textures, as layers of one array for each size class, so that one shader can reach them all
/// without bindless textures. An image is stretched to fill its layer.
class Textures {
public:
    /// Sides of 128, 256, ... 4096. Larger images are reduced.
    static constexpr std::size_t class_count = 6;
    static constexpr GLuint first_unit = 8;

    explicit Textures(gl::Api& gl) : gl_(gl) {}

    /// The class in the high 16 bits and the layer in the low, or -1 for no image. Each image is uploaded once.
    int add(const std::shared_ptr<const Image>& image);

    void bind();
    /// Which classes exist. Software GL pays for every branch of a shader, so the others are compiled out.
    [[nodiscard]] const std::string& defines() const { return defines_; }

private:
    struct SizeClass {
        gl::Object array;
        int layers = 0;
        int capacity = 0;
        bool needs_mipmaps = false;
    };

    void grow(SizeClass& size_class, int side);
    void copy_into(const Image& image, const SizeClass& size_class, int side);

    gl::Api& gl_;
    std::array<SizeClass, class_count> classes_;
    std::map<std::shared_ptr<const Image>, int> places_;
    std::string defines_;
};

}  // namespace heddle::render
