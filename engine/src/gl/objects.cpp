#include "gl/objects.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include "core/os/descriptor.h"
#include "core/text.h"

namespace heddle::gl {
namespace {

Object create_texture(Api& gl, GLenum target) {
    GLuint id = 0;
    gl.CreateTextures(target, 1, &id);
    return {gl, id, [](Api& api, GLuint texture) {
                api.memory_tracker->remove({profile::MemoryTracker::Kind::gl_texture, texture});
                api.DeleteTextures(1, &texture);
            }};
}

/// Runs `allocate`, and throws if it failed. Earlier errors have already reached the debug callback.
template <class Allocate>
void checked(Api& gl, const std::string& what, const Allocate& allocate) {
    for (int stale = 0; stale < 8 && gl.GetError() != GL_NO_ERROR; ++stale) {
    }
    gl.memory_tracker->expect(what);
    allocate();
    const GLenum error = gl.GetError();
    if (error == GL_NO_ERROR) return;
    throw Error(Blame::input, "make room for " + what,
                error == GL_OUT_OF_MEMORY ? "GL is out of memory" : "it is past a limit of this GL driver",
                "Ask for a smaller count or size.");
}

std::size_t texture_bytes(GLenum format, Size size, int levels) {
    std::size_t texels = 0;
    for (int level = 0; level < levels; ++level)
        texels += static_cast<std::size_t>(std::max(size.width >> level, 1)) *
                  static_cast<std::size_t>(std::max(size.height >> level, 1));
    if (format == GL_RGBA32UI) return texels * 16;
    if (format == GL_R16_SNORM) return texels * 2;
    return texels * (format == GL_RGBA16F || format == GL_RG32F ? 8 : format == GL_DEPTH_COMPONENT16 ? 2 : 4);
}

void set_label(Api& gl, GLenum type, const Object& object, const std::string& label) {
    gl.ObjectLabel(type, object.get(), static_cast<GLsizei>(std::min<std::size_t>(label.size(), 255)), label.c_str());
}

template <class GiveStorage>
Object create_buffer(Api& gl, const std::string& label, std::size_t size_bytes, bool clears,
                     const GiveStorage& give_storage) {
    GLuint id = 0;
    gl.CreateBuffers(1, &id);
    Object buffer(gl, id, [](Api& api, GLuint name) {
        api.memory_tracker->remove({profile::MemoryTracker::Kind::gl_buffer, name});
        api.DeleteBuffers(1, &name);
    });
    checked(gl, fmt::format("{} ({})", label, core::format_bytes(static_cast<double>(size_bytes))), [&] {
        give_storage(id, static_cast<GLsizeiptr>(size_bytes));
        const GLenum format = size_bytes % 16 == 0 ? GL_RGBA32UI : GL_R8UI;
        if (!clears) return;
        gl.ClearNamedBufferData(id, format, GL_RED_INTEGER, GL_UNSIGNED_INT, nullptr);
        // NVIDIA's driver lets a later write by the host overtake the clear, which then wipes it.
        gl.Finish();
    });
    set_label(gl, GL_BUFFER, buffer, label);
    gl.memory_tracker->add({profile::MemoryTracker::Kind::gl_buffer, id}, label, MemoryUse::Place::gl, size_bytes);
    return buffer;
}

}  // namespace

Object make_buffer(Api& gl, const std::string& label, std::size_t size_bytes, const void* data, GLbitfield flags) {
    return create_buffer(gl, label, size_bytes, data == nullptr,
                         [&](GLuint id, GLsizeiptr size) { gl.NamedBufferStorage(id, size, data, flags); });
}

std::size_t size_of_buffer(Api& gl, GLuint name) {
    GLint64 size_bytes = 0;
    if (gl.IsBuffer(name) == GL_TRUE) gl.GetNamedBufferParameteri64v(name, GL_BUFFER_SIZE, &size_bytes);
    return static_cast<std::size_t>(size_bytes);
}

Object import_memory(Api& gl, int descriptor, std::size_t size_bytes) {
    try {
        if (gl.EXT_memory_object_fd != 0) {
            GLuint id = 0;
            gl.CreateMemoryObjectsEXT(1, &id);
            Object memory(gl, id, [](Api& api, GLuint name) { api.DeleteMemoryObjectsEXT(1, &name); });
            checked(gl, "imported memory",
                    [&] { gl.ImportMemoryFdEXT(id, size_bytes, GL_HANDLE_TYPE_OPAQUE_FD_EXT, descriptor); });
            return memory;
        }
    } catch (const Error&) {
        // GL takes the descriptor only if it succeeds.
    }
    os::Descriptor(descriptor).close();
    return {};
}

Object make_buffer_in(Api& gl, const Object& memory, const std::string& label, std::size_t size_bytes) {
    return create_buffer(gl, label, size_bytes, true,
                         [&](GLuint id, GLsizeiptr size) { gl.NamedBufferStorageMemEXT(id, size, memory.get(), 0); });
}

static Object make_texture(Api& gl, GLenum target, const std::string& label, GLenum format, Size size, int levels,
                           int layers) {
    Object texture = create_texture(gl, target);
    checked(gl, fmt::format("{} ({}x{})", label, size.width, size.height), [&] {
        if (layers > 0)
            gl.TextureStorage3D(texture.get(), levels, format, size.width, size.height, layers);
        else
            gl.TextureStorage2D(texture.get(), levels, format, size.width, size.height);
    });
    gl.TextureParameteri(texture.get(), GL_TEXTURE_MIN_FILTER, levels > 1 ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR);
    gl.TextureParameteri(texture.get(), GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    gl.TextureParameteri(texture.get(), GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    set_label(gl, GL_TEXTURE, texture, label);
    gl.memory_tracker->add({profile::MemoryTracker::Kind::gl_texture, texture.get()}, label, MemoryUse::Place::gl,
                           texture_bytes(format, size, levels) * static_cast<std::size_t>(std::max(layers, 1)));
    return texture;
}

Object make_texture(Api& gl, const std::string& label, GLenum format, Size size, int levels, int layers) {
    return make_texture(gl, layers > 0 ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D, label, format, size, levels, layers);
}

void write_pixels(Api& gl, const Object& texture, const Image& image, GLuint buffer) {
    gl.BindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
    gl.TextureSubImage2D(texture.get(), 0, 0, 0, image.size.width, image.size.height, GL_RGBA, GL_UNSIGNED_BYTE,
                         buffer != 0 ? nullptr : image.pixels.data());
    gl.BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
}

Object make_volume(Api& gl, const std::string& label, GLenum format, Size size, int depth) {
    Object texture = make_texture(gl, GL_TEXTURE_3D, label, format, size, 1, depth);
    gl.TextureParameteri(texture.get(), GL_TEXTURE_WRAP_R, GL_CLAMP_TO_EDGE);
    return texture;
}

Object make_cubes(Api& gl, const std::string& label, GLenum format, int side, int levels, int count) {
    return make_texture(gl, GL_TEXTURE_CUBE_MAP_ARRAY, label, format, {side, side}, levels, 6 * count);
}

Object make_buffer_texture(Api& gl) {
    return create_texture(gl, GL_TEXTURE_BUFFER);
}

Object make_framebuffer(Api& gl, const Object& color, const Object& depth) {
    GLuint id = 0;
    gl.CreateFramebuffers(1, &id);
    if (color) gl.NamedFramebufferTexture(id, GL_COLOR_ATTACHMENT0, color.get(), 0);
    if (depth) gl.NamedFramebufferTexture(id, GL_DEPTH_ATTACHMENT, depth.get(), 0);
    return {gl, id, [](Api& api, GLuint framebuffer) { api.DeleteFramebuffers(1, &framebuffer); }};
}

Object make_vertex_array(Api& gl) {
    GLuint id = 0;
    gl.CreateVertexArrays(1, &id);
    return {gl, id, [](Api& api, GLuint array) { api.DeleteVertexArrays(1, &array); }};
}

Object make_timestamp(Api& gl) {
    GLuint id = 0;
    gl.GenQueries(1, &id);
    return {gl, id, [](Api& api, GLuint query) { api.DeleteQueries(1, &query); }};
}

Fence make_fence(Api& gl) {
    return {gl, gl.FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0), [](Api& api, GLsync fence) { api.DeleteSync(fence); }};
}

bool wait_briefly(Api& gl, const Fence& fence) {
    constexpr GLuint64 patience_ns = 100'000'000;
    return !fence || gl.ClientWaitSync(fence.get(), GL_SYNC_FLUSH_COMMANDS_BIT, patience_ns) != GL_TIMEOUT_EXPIRED;
}

bool is_software(Api& gl) {
    const std::string renderer = core::to_lower(reinterpret_cast<const char*>(gl.GetString(GL_RENDERER)));
    return core::contains(renderer, "llvmpipe") || core::contains(renderer, "softpipe") ||
           core::contains(renderer, "software");
}

void dispatch_per_pixel(Api& gl, Size size) {
    gl.DispatchCompute(static_cast<GLuint>(size.width + 15) / 16, static_cast<GLuint>(size.height + 15) / 16, 1);
    gl.MemoryBarrier(GL_FRAMEBUFFER_BARRIER_BIT | GL_TEXTURE_FETCH_BARRIER_BIT | GL_TEXTURE_UPDATE_BARRIER_BIT |
                     GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
}

void add_attribute(Api& gl, const Object& vertex_array, const Attribute& attribute) {
    const auto [location, binding, lanes, type, offset_bytes] = attribute;
    const GLuint array = vertex_array.get(), offset = static_cast<GLuint>(offset_bytes);
    gl.EnableVertexArrayAttrib(array, location);
    gl.VertexArrayAttribBinding(array, location, binding);
    if (type == GL_UNSIGNED_INT)
        gl.VertexArrayAttribIFormat(array, location, lanes, type, offset);
    else
        gl.VertexArrayAttribFormat(array, location, lanes, type, type != GL_FLOAT ? GL_TRUE : GL_FALSE, offset);
}

}  // namespace heddle::gl
