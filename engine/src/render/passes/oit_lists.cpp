#include "render/passes/oit_lists.h"

#include <vector>

#include "render/targets.h"

namespace heddle::render {
namespace {

constexpr std::size_t node_bytes = 16;

/// Four layers for each pixel on average, within the 128 MiB that any driver can bind. The count takes a node's room.
std::size_t capacity_for(Size size) {
    return std::clamp<std::size_t>(4 * pixels_in(size), 1U << 20U, 1U << 23U) - 1;
}

}  // namespace

OitLists::OitLists(gl::PassContext& context, Size room)
    : context_(context),
      room_(room),
      capacity_(capacity_for(room)),
      heads_(gl::make_texture(gl_, "each pixel's last layer", GL_R32UI, room)),
      nodes_(gl::make_buffer(gl_, "transparent layers", (capacity_ + 1) * node_bytes, nullptr, 0)),
      count_(gl::make_buffer(gl_, "the count of transparent layers", sizeof(unsigned))) {
    gl::use_nearest(gl_, heads_);
}

std::size_t OitLists::fill_lists(int2 rows, const std::function<void()>& draw_fragments) {
    gl_.ClearNamedBufferSubData(nodes_.get(), GL_R32UI, 0, sizeof(unsigned), GL_RED_INTEGER, GL_UNSIGNED_INT, nullptr);
    gl_.ClearTexSubImage(heads_.get(), 0, 0, rows.x, 0, size_.width, rows.y - rows.x, 1, GL_RED_INTEGER,
                         GL_UNSIGNED_INT, nullptr);
    gl_.BindImageTexture(gl::slot::oit_heads_image, heads_.get(), 0, GL_FALSE, 0, GL_READ_WRITE, GL_R32UI);
    context_.bind_storage(gl::slot::oit_layers_block, nodes_.get());
    gl_.DepthMask(GL_FALSE);
    gl_.ColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    gl_.Enable(GL_SCISSOR_TEST);
    gl_.Scissor(0, rows.x, size_.width, rows.y - rows.x);
    {
        const core::Handle<gl::Api, bool> restore(gl_, true, [](gl::Api& gl, bool /*held*/) {
            gl.Disable(GL_SCISSOR_TEST);
            gl.ColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
        });
        draw_fragments();
    }
    gl_.MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT |
                      GL_BUFFER_UPDATE_BARRIER_BIT | GL_TEXTURE_UPDATE_BARRIER_BIT);
    unsigned count = 0;
    // A driver may move a buffer that is often read into host memory, so the count is read from a copy.
    gl_.CopyNamedBufferSubData(nodes_.get(), count_.get(), 0, 0, sizeof(count));
    gl_.GetNamedBufferSubData(count_.get(), 0, sizeof(count), &count);
    return count;
}

void OitLists::resolve(int2 rows, const gl::Object& picture, Features features) {
    context_.use("oit_resolve.glsl", {},
                 std::string(features.writes_transmittance ? "#define WRITES_TRANSMITTANCE\n" : "") +
                     (features.has_glass ? "#define GLASS\n" : ""));
    context_.bind_texture(gl::slot::source_unit, opaque_);
    gl_.Uniform2i(0, rows.x, rows.y);
    if (features.writes_transmittance)
        gl_.BindImageTexture(gl::slot::transmittance_image, transmittances_.get(), 0, GL_FALSE, 0, GL_WRITE_ONLY,
                             GL_RGBA32UI);
    context_.fill(picture, GL_READ_WRITE, GL_RGBA16F, {size_.width, rows.y - rows.x});
}

void OitLists::draw(const gl::Object& picture, Size size, const std::function<void()>& draw_fragments,
                    Features features) {
    if (std::exchange(size_, size) != size) opaque_ = {};  // Its mipmaps must hold nothing but the picture.
    if (features.writes_transmittance && !transmittances_) {
        transmittances_ = gl::make_texture(gl_, "the transmittance of layers", GL_RGBA32UI, room_);
        gl::use_nearest(gl_, transmittances_);
    }
    if (features.has_glass) {
        if (!opaque_)
            opaque_ = gl::make_texture(gl_, "the picture behind glass", GL_RGBA16F, size_, gl::levels_for(size_));
        gl_.CopyImageSubData(picture.get(), GL_TEXTURE_2D, 0, 0, 0, 0, opaque_.get(), GL_TEXTURE_2D, 0, 0, 0, 0,
                             size_.width, size_.height, 1);
        gl_.GenerateTextureMipmap(opaque_.get());
    }
    std::vector<int2> bands;
    const auto split = [&](int2 rows, std::size_t count) {
        const int height = rows.y - rows.x;
        const int parts =
            count <= capacity_
                ? 1
                : static_cast<int>(std::min(count * 3 / 2 / capacity_ + 1, static_cast<std::size_t>(height)));
        for (int i = 0; i < parts; ++i)
            bands.push_back({rows.x + height * i / parts, rows.x + height * (i + 1) / parts});
    };
    split({0, size_.height}, std::exchange(last_count_, 0));
    while (!bands.empty()) {
        const int2 rows = bands.back();
        bands.pop_back();
        const std::size_t count = fill_lists(rows, draw_fragments);
        if (count > capacity_ && rows.y - rows.x > 1) {
            split(rows, count);
            continue;
        }
        resolve(rows, picture, features);
        last_count_ += count;
    }
}

}  // namespace heddle::render
