#pragma once

#include <heddle/layer.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "render/targets.h"

namespace heddle::render {

/// A target that is larger than the picture: the whole display when there are margins, or the picture's full size under
/// dynamic resolution. The picture is copied into it, and the layers are drawn over that.
struct Screen {
    Screen(gl::Api& gl, Size texture_size)
        : size(texture_size),
          room(texture_size),
          texture(gl::make_texture(gl, "the picture as shown", GL_RGBA8, room)),
          framebuffer(gl::make_framebuffer(gl, texture)) {
        constexpr std::array<float, 4> nothing{};
        gl.ClearNamedFramebufferfv(framebuffer.get(), GL_COLOR, 0,
                                   nothing.data());  // A driver allocates at the first use.
    }

    /// It must fit `room`.
    void use(Size shown_size) {
        if (std::exchange(size, shown_size) != shown_size) shown_ = nullptr;
    }
    [[nodiscard]] Output output() const { return {texture, framebuffer, size}; }

    void fill_with(gl::Api& gl, const Output& picture) const {
        gl.BlitNamedFramebuffer(picture.framebuffer.get(), framebuffer.get(), 0, 0, picture.size.width,
                                picture.size.height, 0, 0, size.width, size.height, GL_COLOR_BUFFER_BIT, GL_LINEAR);
    }

    /// Copies the picture in, with its top left at `corner`. Returns whether `canvas` must then be drawn. It need not
    /// be if it is already there, and keeps clear of the picture, as panels mostly do.
    [[nodiscard]] bool take(gl::Api& gl, const Output& picture, int2 corner, const Canvas& canvas) {
        const auto [width, height] = picture.size;
        const std::array place{corner.x, corner.y, corner.x + width, corner.y + height};
        const std::shared_ptr<const Canvas> kept = canvas.batches.size() == 1 ? canvas.batches[0].kept : nullptr;
        const bool is_there = kept && kept == shown_ && place == place_;
        if (is_there && !overlaps_) overlaps_ = overlaps(*kept, place);
        const bool needs_canvas = !is_there || *overlaps_;
        if (!is_there) overlaps_.reset();
        shown_ = kept;
        place_ = place;
        const uchar4 black{0, 0, 0, 255};
        if (needs_canvas) gl.ClearTexImage(texture.get(), 0, GL_RGBA, GL_UNSIGNED_BYTE, &black);
        gl.CopyImageSubData(picture.texture.get(), GL_TEXTURE_2D, 0, 0, 0, 0, texture.get(), GL_TEXTURE_2D, 0, corner.x,
                            size.height - corner.y - height, 0, width, height, 1);
        return needs_canvas;
    }

    Size size, room;
    gl::Object texture, framebuffer;

private:
    /// By each triangle's bounds, within its clip rectangle. The canvas has been drawn, so its indices are valid.
    static bool overlaps(const Canvas& canvas, const std::array<int, 4>& place) {
        for (const Canvas::Batch& batch : canvas.batches) {
            const float left = std::max(batch.clip.x, static_cast<float>(place[0])),
                        top = std::max(batch.clip.y, static_cast<float>(place[1])),
                        right = std::min(batch.clip.z, static_cast<float>(place[2])),
                        bottom = std::min(batch.clip.w, static_cast<float>(place[3]));
            for (unsigned i = 0; left < right && top < bottom && i + 2 < batch.index_count; i += 3) {
                const auto at = [&](unsigned k) {
                    return canvas.corners[canvas.indices[batch.first_index + i + k]].position;
                };
                const auto [low_x, high_x] = std::minmax({at(0).x, at(1).x, at(2).x});
                const auto [low_y, high_y] = std::minmax({at(0).y, at(1).y, at(2).y});
                if (high_x > left && low_x < right && high_y > top && low_y < bottom) return true;
            }
        }
        return false;
    }

    std::shared_ptr<const Canvas> shown_;
    std::array<int, 4> place_{};
    std::optional<bool> overlaps_;
};

}  // namespace heddle::render
