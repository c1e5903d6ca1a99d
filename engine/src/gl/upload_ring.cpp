#include "gl/upload_ring.h"

#include <heddle/error.h>

#include <cstring>

namespace heddle::gl {

void UploadRing::upload(GLuint target, std::size_t offset_bytes, const void* source, std::size_t size_bytes) {
    if (mapped_ == nullptr) {
        constexpr GLbitfield flags = GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
        const std::size_t ring_bytes = segment_bytes_ * fences_.size();
        buffer_ = make_buffer(gl_, "the upload ring", ring_bytes, nullptr, flags);
        mapped_ =
            static_cast<char*>(gl_.MapNamedBufferRange(buffer_.get(), 0, static_cast<GLsizeiptr>(ring_bytes), flags));
        if (mapped_ == nullptr) throw Error(Blame::system, "map the upload ring", "GL refused");
    }
    for (std::size_t done = 0; done < size_bytes;) {
        if (used_bytes_ == segment_bytes_) {
            fences_[segment_] = make_fence(gl_);
            segment_ = (segment_ + 1) % fences_.size();
            used_bytes_ = 0;
            while (!wait_briefly(gl_, fences_[segment_])) {
            }
        }
        const std::size_t piece = std::min(size_bytes - done, segment_bytes_ - used_bytes_),
                          at = segment_ * segment_bytes_ + used_bytes_;
        std::memcpy(mapped_ + at, static_cast<const char*>(source) + done, piece);
        gl_.CopyNamedBufferSubData(buffer_.get(), target, static_cast<GLintptr>(at),
                                   static_cast<GLintptr>(offset_bytes + done), static_cast<GLsizeiptr>(piece));
        used_bytes_ += (piece + 63) / 64 * 64;
        done += piece;
    }
}

}  // namespace heddle::gl
