#include "render/passes/canvas_pass.h"

#include <heddle/error.h>
#include <heddle/vector_math.h>

#include <algorithm>

#include "assets/images.h"

namespace heddle::render {
namespace {

void validate(const Canvas& canvas) {
    const auto past_corners = [&](unsigned index) { return index >= canvas.corners.size(); };
    const auto broken = [&](const Canvas::Batch& batch) {
        return std::size_t{batch.first_index} + batch.index_count > canvas.indices.size() ||
               (batch.texture && !assets::is_whole(*batch.texture));
    };
    if (std::ranges::any_of(canvas.indices, past_corners) || std::ranges::any_of(canvas.batches, broken)) {
        throw Error(Blame::input, "draw a layer",
                    "its canvas has an index out of range, or a texture whose pixels do not match its size");
    }
}

}  // namespace

CanvasPass::CanvasPass(gl::PassContext& context)
    : textures(context.gl, "a layer's image", GL_RGBA8), context_(context) {
    gl::add_attribute(gl_, vertex_array_, {0, 0, 2, GL_FLOAT, offsetof(Canvas::Corner, position)});
    gl::add_attribute(gl_, vertex_array_, {1, 0, 2, GL_FLOAT, offsetof(Canvas::Corner, uv)});
    gl::add_attribute(gl_, vertex_array_, {2, 0, 4, GL_UNSIGNED_BYTE, offsetof(Canvas::Corner, color)});
}

void CanvasPass::fill(Stream& stream, const void* data, std::size_t size_bytes) {
    if (size_bytes == 0) return;
    if (size_bytes > stream.capacity_bytes) {
        const std::size_t capacity = std::max<std::size_t>(2 * size_bytes, 1U << 19U);
        stream = {gl::make_buffer(gl_, "the canvas", capacity), capacity};
    }
    gl_.NamedBufferSubData(stream.buffer.get(), 0, static_cast<GLsizeiptr>(size_bytes), data);
}

void CanvasPass::bind(const Canvas& canvas, const std::shared_ptr<const Canvas>& kept) {
    auto slot = std::ranges::find_if(slots_, [&](const Slot& s) { return kept && s.kept == kept; });
    if (slot == slots_.end()) {
        validate(canvas);
        // The least recently used slot is the least likely to be in use by the GPU.
        slot = std::ranges::min_element(slots_, {}, &Slot::last_use);
        slot->kept = nullptr;
        fill(slot->corners, canvas.corners.data(), canvas.corners.size() * sizeof(Canvas::Corner));
        fill(slot->indices, canvas.indices.data(), canvas.indices.size() * sizeof(unsigned));
        slot->kept = kept;
    }
    slot->last_use = ++use_count_;
    gl_.VertexArrayVertexBuffer(vertex_array_.get(), 0, slot->corners.buffer.get(), 0, sizeof(Canvas::Corner));
    gl_.VertexArrayElementBuffer(vertex_array_.get(), slot->indices.buffer.get());
}

void CanvasPass::draw_batch(const Canvas::Batch& batch, Size size) {
    const auto pixel = [](float value, int limit) {
        return static_cast<int>(clamp(value, 0.0F, static_cast<float>(limit)));
    };
    const int left = pixel(batch.clip.x, size.width), top = pixel(batch.clip.y, size.height);
    const int right = pixel(batch.clip.z, size.width), bottom = pixel(batch.clip.w, size.height);
    if (right <= left || bottom <= top || batch.index_count == 0) return;
    gl_.Scissor(left, size.height - bottom, right - left, bottom - top);
    context_.bind_texture(gl::slot::source_unit, textures.get(batch.texture ? batch.texture : white_));
    gl_.DrawElements(GL_TRIANGLES, static_cast<GLsizei>(batch.index_count), GL_UNSIGNED_INT,
                     gl::as_offset(batch.first_index * sizeof(unsigned)));
}

void CanvasPass::draw_kept(const std::shared_ptr<const Canvas>& kept, Size size) {
    bind(*kept, kept);
    for (const Canvas::Batch& batch : kept->batches) draw_batch(batch, size);
}

void CanvasPass::make_still(const std::shared_ptr<const Canvas>& kept, const gl::Object& framebuffer, Size size) {
    const bool is_edited = std::exchange(shader_reloads_, context_.shaders.reloads()) != context_.shaders.reloads();
    const Size room = room_for(size, still_ ? still_->room() : Size{0, 0});
    if (!still_ || still_->room() != room || is_edited) still_.emplace(context_, room);
    if (still_->shows(kept, size)) return;
    try {
        still_->begin(kept, size);
        draw_kept(kept, size);
    } catch (...) {
        still_.reset();
        throw;
    }
    gl_.BindFramebuffer(GL_FRAMEBUFFER, framebuffer.get());
}

void CanvasPass::draw(const Canvas& canvas, const Output& output) {
    const auto& [picture, framebuffer, size] = output;
    gl_.BindFramebuffer(GL_FRAMEBUFFER, framebuffer.get());
    gl_.Viewport(0, 0, size.width, size.height);
    gl_.Disable(GL_DEPTH_TEST);
    gl_.BindVertexArray(vertex_array_.get());
    context_.use("canvas.glsl");
    gl_.Uniform2i(0, size.width, size.height);

    const core::Handle<gl::Api, bool> blending(gl_, true, [](gl::Api& gl, bool /*on*/) {
        gl.Disable(GL_SCISSOR_TEST);
        gl.Disable(GL_BLEND);
    });
    gl_.Enable(GL_BLEND);
    gl_.Enable(GL_SCISSOR_TEST);
    gl_.BlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    const auto first =
        std::ranges::find_if(canvas.batches, [](const Canvas::Batch& batch) { return batch.kept != nullptr; });
    const auto kept_before = first == canvas.batches.end() ? nullptr : std::exchange(first_kept_, first->kept);
    // A canvas is likely to last if the one before it did. The very first builds the shader, which is a stall.
    const bool is_same = first != canvas.batches.end() && first->kept == kept_before;
    const bool is_still = first != canvas.batches.end() && (std::exchange(has_lasted_, is_same) || is_same || !still_);
    bool is_bound = false;
    for (const Canvas::Batch& batch : canvas.batches) {
        if (!batch.kept) {
            if (!is_bound) bind(canvas, nullptr);
            draw_batch(batch, size);
        } else if (is_still && batch.kept == first->kept) {
            make_still(batch.kept, framebuffer, size);
            still_->composite(picture);
            context_.use("canvas.glsl");
        } else {
            draw_kept(batch.kept, size);
        }
        is_bound = !batch.kept;
    }
}

}  // namespace heddle::render
