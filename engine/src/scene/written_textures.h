#pragma once

#include <heddle/error.h>
#include <heddle/written_texture.h>

#include "assets/images.h"
#include "interop/pool.h"
#include "scene/material_table.h"

namespace heddle::scene {

/// The scene's dynamic textures. Each is a buffer that stands for an image: the passes that have uploaded that image
/// copy the buffer over it whenever its revision has grown.
class WrittenTextures {
public:
    struct Entry {
        interop::Pool<uchar4> pixels;
        std::shared_ptr<const void> identity;
        std::uint64_t revision = 0;
    };

    WrittenTexture add(interop::BufferManager& buffers, MaterialTable& materials, const Image& first) {
        if (!assets::is_whole(first))
            throw Error(Blame::input, "add a texture",
                        "it is empty, too large, or has pixels that do not match its size",
                        "Give it width times height pixels, and at most 16,384 a side.");
        const auto image = std::make_shared<const Image>(first);
        const interop::Pool<uchar4> pixels(buffers, "a texture's pixels", interop::Role::to_gl, first.pixels.size());
        pixels.write(0, first.pixels);
        pixels.storage().write_log = std::make_shared<interop::Ranges>();
        all.emplace(image, Entry{pixels, materials.keep_apart(image)});
        return {image, pixels.buffer()};
    }

    /// After the main phase.
    void note_writes() {
        for (auto& [image, entry] : all) {
            interop::Ranges& writes = *entry.pixels.storage().write_log;
            if (!writes.empty()) ++entry.revision;
            writes.clear();
        }
    }

    std::map<std::shared_ptr<const Image>, Entry> all;
};

}  // namespace heddle::scene
