#include "render/textures.h"

#include <fmt/core.h>

#include <bit>

namespace heddle::render {
namespace {

int levels_for(int side) {
    return static_cast<int>(std::bit_width(static_cast<unsigned>(side)));
}

}  // namespace

int Textures::add(const std::shared_ptr<const Image>& image) {
    if (!image) return -1;
    if (const auto known = places_.find(image); known != places_.end()) return known->second;

    std::size_t index = 0;
    while (index + 1 < class_count && (128 << index) < std::max(image->size.width, image->size.height)) ++index;
    SizeClass& size_class = classes_[index];
    if (size_class.layers == size_class.capacity) grow(size_class, 128 << index);
    copy_into(*image, size_class, 128 << index);
    if (size_class.layers == 0) defines_ += fmt::format("#define HAS_TEXTURE_CLASS_{}\n", index);
    size_class.needs_mipmaps = true;
    return places_[image] = static_cast<int>(index << 16U) | size_class.layers++;
}

void Textures::grow(SizeClass& size_class, int side) {
    const int capacity = size_class.capacity + std::max(size_class.capacity / 2, 1);
    gl::Object larger =
        gl::make_texture(gl_, "material textures", GL_SRGB8_ALPHA8, {side, side}, levels_for(side), capacity);
    // llvmpipe's anisotropic filter takes most of its frame, and leaves black specks.
    if (gl_.EXT_texture_filter_anisotropic != 0 && !gl::is_software(gl_))
        gl_.TextureParameterf(larger.get(), GL_TEXTURE_MAX_ANISOTROPY_EXT, 8);
    if (size_class.layers > 0) {
        gl_.CopyImageSubData(size_class.array.get(), GL_TEXTURE_2D_ARRAY, 0, 0, 0, 0, larger.get(), GL_TEXTURE_2D_ARRAY,
                             0, 0, 0, 0, side, side, size_class.layers);
    }
    size_class.array = std::move(larger);
    size_class.capacity = capacity;
}

void Textures::copy_into(const Image& image, const SizeClass& size_class, int side) {
    const auto [width, height] = image.size;
    const gl::Object original = gl::make_texture(gl_, "an image", GL_SRGB8_ALPHA8, image.size);
    gl_.TextureSubImage2D(original.get(), 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, image.pixels.data());
    const gl::Object from = gl::make_framebuffer(gl_), to = gl::make_framebuffer(gl_);
    gl_.NamedFramebufferTexture(from.get(), GL_COLOR_ATTACHMENT0, original.get(), 0);
    gl_.NamedFramebufferTextureLayer(to.get(), GL_COLOR_ATTACHMENT0, size_class.array.get(), 0, size_class.layers);
    gl_.Enable(GL_FRAMEBUFFER_SRGB);  // So that the stretch is filtered in linear light.
    gl_.BlitNamedFramebuffer(from.get(), to.get(), 0, 0, width, height, 0, 0, side, side, GL_COLOR_BUFFER_BIT,
                             GL_LINEAR);
    gl_.Disable(GL_FRAMEBUFFER_SRGB);
}

void Textures::bind() {
    for (GLuint index = 0; index < class_count; ++index) {
        SizeClass& size_class = classes_[index];
        if (std::exchange(size_class.needs_mipmaps, false)) gl_.GenerateTextureMipmap(size_class.array.get());
        if (size_class.array) gl_.BindTextureUnit(first_unit + index, size_class.array.get());
    }
}

}  // namespace heddle::render
