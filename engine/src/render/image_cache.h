#pragma once

#include <map>

#include "gl/objects.h"
#include "scene/written_textures.h"

namespace heddle::render {

/// Plain 2D textures with mipmaps, for sprites and the UI. An image is uploaded when it is first asked for, and again
/// if it stands for a dynamic texture that has been written since.
class ImageCache {
public:
    ImageCache(gl::Api& gl, const char* label, GLenum format) : gl_(gl), label_(label), format_(format) {}

    /// Before a frame's draws. It frees the textures of images that nothing else holds.
    void prepare(const scene::WrittenTextures& written) {
        written_ = &written;
        std::erase_if(entries_, [](const auto& entry) { return entry.second.image.expired(); });
    }

    const gl::Object& get(const std::shared_ptr<const Image>& image) {
        Entry& entry = entries_[image.get()];
        const auto dynamic = written_->all.find(image);
        const bool is_dynamic = dynamic != written_->all.end(), is_new = entry.image.expired();
        if (is_new) entry = {gl::make_texture(gl_, label_, format_, image->size, gl::levels_for(image->size)), image};
        if (!is_new && !(is_dynamic && entry.revision != dynamic->second.revision)) return entry.texture;
        gl::write_pixels(gl_, entry.texture, *image, is_dynamic ? dynamic->second.pixels.gl_name() : 0);
        gl_.GenerateTextureMipmap(entry.texture.get());
        if (is_dynamic) entry.revision = dynamic->second.revision;
        return entry.texture;
    }

private:
    struct Entry {
        gl::Object texture;
        std::weak_ptr<const Image> image;
        std::uint64_t revision = 0;
    };

    gl::Api& gl_;
    const char* label_;
    GLenum format_;
    const scene::WrittenTextures* written_ = nullptr;
    std::map<const Image*, Entry> entries_;
};

}  // namespace heddle::render
