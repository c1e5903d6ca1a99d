#pragma once

#include <deque>
#include <string>
#include <vector>

#include "compute/simulator/texture.h"
#include "core/handle.h"

namespace heddle::compute {

/// A texture object, with texels of its own: on a GPU a CUDA array, and on the CPU memory that the simulator samples.
/// It is on its device's list for as long as it lives.
class Texture : core::NonCopyable {
public:
    Texture(std::vector<const Texture*>& list, const simulator::Texture& described)
        : description(described), list_(list) {
        list.push_back(this);
    }
    virtual ~Texture() { std::erase(list_, this); }

    /// Copies from the device's memory, in the stream's order.
    virtual void write(const void* texels) = 0;
    /// Copies to the host's memory, and waits for that.
    virtual void read(void* texels) const = 0;

    [[nodiscard]] std::size_t size_bytes() const {
        const auto [width, height, depth] = description.size;
        return std::size_t{width} * height * depth * description.channels * description.channel_bytes;
    }

    simulator::Texture description;  ///< Its `texels` are empty on a GPU.

private:
    std::vector<const Texture*>& list_;
};

/// Copies of a device's textures, with the same handles, for the simulator.
struct HostTextures : core::NonCopyable {
    explicit HostTextures(const std::vector<const Texture*>& textures) {
        for (const Texture* texture : textures) {
            std::vector<std::byte>& texels = texels_.emplace_back(texture->size_bytes());
            texture->read(texels.data());
            all.emplace_back(texture->description).texels = texels;
        }
    }

    std::vector<simulator::Texture> all;

private:
    std::deque<std::vector<std::byte>> texels_;
};

}  // namespace heddle::compute
