#pragma once

#include <heddle/image.h>

#include "gl/objects.h"

namespace heddle::render {

constexpr std::size_t pixels_in(Size size) {
    return static_cast<std::size_t>(size.width) * static_cast<std::size_t>(size.height);
}

/// The size of texture for a picture, given the one that it has. Allocating takes longer than a frame, so a picture
/// uses the bottom left of a larger texture, and one that grows a little gets room to grow more, up to 4K.
constexpr Size room_for(Size size, Size held) {
    if (size.width <= held.width && size.height <= held.height)
        return 4 * pixels_in(size) >= pixels_in(held) ? held : size;
    if (pixels_in(size) > 2 * pixels_in(held)) return size;
    const auto side = [](int wanted, int had) {
        return std::max(wanted, std::min(wanted > had ? wanted + wanted / 4 : had, 4096));
    };
    const Size grown{side(size.width, held.width), side(size.height, held.height)};
    return 4 * pixels_in(size) >= pixels_in(grown) ? grown : size;
}

/// The render targets that a frame's passes hand to each other.
struct Targets {
    Targets(gl::Api& gl, Size texture_size)
        : size(texture_size),
          room(texture_size),
          gbuffer(gl::make_texture(gl, "the G-buffer", GL_RGBA32UI, room)),
          hdr(gl::make_texture(gl, "the HDR picture", GL_RGBA16F, room)),
          depth_buffer(gl::make_texture(gl, "the depth buffer", GL_DEPTH_COMPONENT32F, room)),
          shown(gl::make_texture(gl, "the picture", GL_RGBA8, room)),
          gbuffer_framebuffer(gl::make_framebuffer(gl, gbuffer, depth_buffer)),
          hdr_framebuffer(gl::make_framebuffer(gl, hdr, depth_buffer)),
          shown_framebuffer(gl::make_framebuffer(gl, shown)) {
        gl::use_nearest(gl, gbuffer);
        use(gl, size);
    }

    /// Starts a blank picture that fits `room`. A filter gives the texels beside it no weight, but they must be finite.
    void use(gl::Api& gl, Size picture_size) {
        size = picture_size;
        gl.ClearTexImage(hdr.get(), 0, GL_RGBA, GL_FLOAT, nullptr);
        gl.ClearTexImage(shown.get(), 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    }

    void add_lobes(gl::Api& gl) {
        if (lobes) return;
        lobes = gl::make_texture(gl, "the second G-buffer", GL_RGBA32UI, room);
        gl::use_nearest(gl, lobes);
        gl.NamedFramebufferTexture(gbuffer_framebuffer.get(), GL_COLOR_ATTACHMENT1, lobes.get(), 0);
    }

    /// The depth so far, for a shader to read.
    [[nodiscard]] const gl::Object& depth() const { return is_depth_merged ? merged_depth : depth_buffer; }

    Size size, room;          ///< Of the picture, and of the textures.
    gl::Object gbuffer;       ///< 16 bytes a pixel. shaders/include/gbuffer.glsl has the layout.
    gl::Object hdr;           ///< The lit picture, in linear light.
    gl::Object depth_buffer;  ///< Reversed Z: 1 at the near plane, and 0 where there is no surface.
    gl::Object shown;         ///< The finished picture, in sRGB.
    gl::Object gbuffer_framebuffer, hdr_framebuffer, shown_framebuffer;  ///< The first two have `depth_buffer` too.
    gl::Object lobes;         ///< A second G-buffer, once a material has needed it. See shaders/include/lobes.glsl.
    gl::Object merged_depth;  ///< `depth_buffer` with what kernels drew, once a frame has needed it. See merge_pass.h.
    bool is_depth_merged = false;
};

/// A finished picture in sRGB, with its bottom row first.
struct Output {
    /// `pixels` is an offset if a pixel pack buffer is bound.
    void read_into(gl::Api& gl, void* pixels) const {
        gl.GetTextureSubImage(texture.get(), 0, 0, 0, 0, size.width, size.height, 1, GL_RGBA, GL_UNSIGNED_BYTE,
                              static_cast<GLsizei>(4 * pixels_in(size)), pixels);
    }
    /// This waits for GL.
    [[nodiscard]] Image read_pixels(gl::Api& gl) const {
        const std::ptrdiff_t width = size.width, height = size.height;
        Image image{size, std::vector<uchar4>(static_cast<std::size_t>(width * height))};
        read_into(gl, image.pixels.data());
        const auto row = [&](std::ptrdiff_t y) { return image.pixels.begin() + y * width; };
        for (std::ptrdiff_t y = 0; y < height / 2; ++y) std::swap_ranges(row(y), row(y + 1), row(height - 1 - y));
        return image;
    }

    const gl::Object &texture, &framebuffer;
    Size size;
};

}  // namespace heddle::render
