#pragma once

#include <heddle/image.h>

#include "gl/objects.h"

namespace heddle::render {

/// The render targets that a frame's passes hand to each other, for one size of picture.
struct Targets {
    Targets(gl::Api& gl, Size picture_size)
        : size(picture_size),
          gbuffer(gl::make_texture(gl, "the G-buffer", GL_RGBA32UI, size)),
          hdr(gl::make_texture(gl, "the HDR picture", GL_RGBA16F, size)),
          depth(gl::make_texture(gl, "the depth buffer", GL_DEPTH_COMPONENT32F, size)),
          shown(gl::make_texture(gl, "the picture", GL_RGBA8, size)),
          gbuffer_framebuffer(gl::make_framebuffer(gl, gbuffer, depth)),
          hdr_framebuffer(gl::make_framebuffer(gl, hdr, depth)),
          shown_framebuffer(gl::make_framebuffer(gl, shown)) {
        gl::use_nearest(gl, gbuffer);
        gl.ClearTexImage(shown.get(), 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    }

    void add_lobes(gl::Api& gl) {
        if (lobes) return;
        lobes = gl::make_texture(gl, "the second G-buffer", GL_RGBA32UI, size);
        gl::use_nearest(gl, lobes);
        gl.NamedFramebufferTexture(gbuffer_framebuffer.get(), GL_COLOR_ATTACHMENT1, lobes.get(), 0);
    }

    [[nodiscard]] std::size_t room_pixels() const {
        return static_cast<std::size_t>(size.width) * static_cast<std::size_t>(size.height);
    }

    Size size;
    gl::Object gbuffer;  ///< 16 bytes a pixel. shaders/include/gbuffer.glsl has the layout.
    gl::Object hdr;      ///< The lit picture, in linear light.
    gl::Object depth;    ///< Reversed Z: 1 at the near plane, and 0 where there is no surface.
    gl::Object shown;    ///< The finished picture, in sRGB.
    gl::Object gbuffer_framebuffer, hdr_framebuffer, shown_framebuffer;  ///< The first two have `depth` too.
    gl::Object lobes;  ///< A second G-buffer, once a material has needed it. See shaders/include/lobes.glsl.
};

/// A finished picture in sRGB, with its bottom row first.
struct Output {
    /// This waits for GL.
    [[nodiscard]] Image read_pixels(gl::Api& gl) const {
        const std::ptrdiff_t width = size.width, height = size.height;
        Image image{size, std::vector<uchar4>(static_cast<std::size_t>(width * height))};
        gl.GetTextureImage(texture.get(), 0, GL_RGBA, GL_UNSIGNED_BYTE, static_cast<GLsizei>(width * height * 4),
                           image.pixels.data());
        const auto row = [&](std::ptrdiff_t y) { return image.pixels.begin() + y * width; };
        for (std::ptrdiff_t y = 0; y < height / 2; ++y) std::swap_ranges(row(y), row(y + 1), row(height - 1 - y));
        return image;
    }

    const gl::Object &texture, &framebuffer;
    Size size;
};

}  // namespace heddle::render
