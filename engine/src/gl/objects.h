// RAII owners of GL objects, which are move-only and made with direct state access (DSA).
#pragma once

#include <glad/gl.h>
#include <heddle/image.h>

#include <algorithm>
#include <bit>
#include <string>

#include "profile/memory_tracker.h"

namespace heddle::gl {

/// One context's functions. There are no global ones, so two engines may use different drivers.
struct Functions : GladGLContext {
    profile::MemoryTracker* memory_tracker;  ///< Records each buffer and texture.
};
using Api = const Functions;
using Object = core::Handle<Api, GLuint>;
using Fence = core::Handle<Api, GLsync>;

/// A buffer with immutable storage. If `data` is null it is zeroed, which waits for GL. Throws if out of memory.
Object make_buffer(Api& gl, const std::string& label, std::size_t size_bytes, const void* data = nullptr,
                   GLbitfield flags = GL_DYNAMIC_STORAGE_BIT);
/// Zero if there is no such buffer.
std::size_t size_of_buffer(Api& gl, GLuint name);
/// Imports external memory (GL_EXT_memory_object_fd), and takes over the descriptor. The result is empty on failure.
Object import_memory(Api& gl, int descriptor, std::size_t size_bytes);
/// A zeroed buffer in imported `memory`, which must outlive it. The host can write it only by a copy from a buffer.
Object make_buffer_in(Api& gl, const Object& memory, const std::string& label, std::size_t size_bytes);
/// A 2D texture, or with `layers` an array, with linear filtering and clamping. Throws if out of memory.
Object make_texture(Api& gl, const std::string& label, GLenum format, Size size, int levels = 1, int layers = 0);
/// A texture of integers cannot be read until its filters are nearest.
inline void use_nearest(Api& gl, const Object& texture) {
    gl.TextureParameteri(texture.get(), GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl.TextureParameteri(texture.get(), GL_TEXTURE_MAG_FILTER, GL_NEAREST);
}
/// Fills a texture of the image's size with its pixels, or with those in `buffer` if that is not zero.
void write_pixels(Api& gl, const Object& texture, const Image& image, GLuint buffer = 0);
/// A 3D texture, with linear filtering and clamping.
Object make_volume(Api& gl, const std::string& label, GLenum format, Size size, int depth);
/// An array of cube maps.
Object make_cubes(Api& gl, const std::string& label, GLenum format, int side, int levels, int count);
/// In a full chain of mipmaps.
constexpr int levels_for(Size size) {
    return static_cast<int>(std::bit_width(static_cast<unsigned>(std::max(size.width, size.height))));
}
/// A view of a buffer for texelFetch. See PassContext::bind_buffer.
Object make_buffer_texture(Api& gl);
/// Either texture may be empty.
Object make_framebuffer(Api& gl, const Object& color = {}, const Object& depth = {});
Object make_vertex_array(Api& gl);
Object make_timestamp(Api& gl);

Fence make_fence(Api& gl);
/// Waits up to a tenth of a second, and returns whether the fence has signalled. An empty fence has.
bool wait_briefly(Api& gl, const Fence& fence);

/// One integer of the state, or one of the GL_MAX values.
inline int get_integer(Api& gl, GLenum name) {
    GLint value = 0;
    gl.GetIntegerv(name, &value);
    return value;
}

/// Whether the driver draws on the CPU.
bool is_software(Api& gl);

/// Dispatches the current compute shader, of 16x16 groups, over a picture, then issues a memory barrier for its writes.
void dispatch_per_pixel(Api& gl, Size size);

struct Attribute {
    GLuint location;
    GLuint binding;
    GLint lanes;
    GLenum type;  ///< GL_UNSIGNED_INT stays an integer; smaller integers are normalised.
    std::size_t offset_bytes;
};
void add_attribute(Api& gl, const Object& vertex_array, const Attribute& attribute);

/// GL takes offsets into bound buffers as pointers.
inline const void* as_offset(std::size_t offset_bytes) {
    return std::bit_cast<const void*>(offset_bytes);
}

}  // namespace heddle::gl
