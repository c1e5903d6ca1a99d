#pragma once

#include <array>

#include "gl/objects.h"

namespace heddle::gl {

/// A persistent-mapped ring buffer for staging uploads to GL buffers. A fence guards each segment, so an upload waits
/// only if GL is a whole ring behind, and never for the draws that read its target.
class UploadRing {
public:
    UploadRing(Api& gl, std::size_t segment_bytes) : gl_(gl), segment_bytes_(segment_bytes) {}

    void upload(GLuint target, std::size_t offset_bytes, const void* source, std::size_t size_bytes);
    /// Frees its memory until the next upload. GL first finishes the copies that read it.
    void release() {
        mapped_ = nullptr;
        buffer_ = {};
    }

private:
    Api& gl_;
    std::size_t segment_bytes_;
    Object buffer_;
    char* mapped_ = nullptr;
    std::array<Fence, 8> fences_;
    std::size_t segment_ = 0;
    std::size_t used_bytes_ = 0;
};

}  // namespace heddle::gl
