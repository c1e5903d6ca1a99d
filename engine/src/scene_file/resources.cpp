#include "scene_file/resources.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/npy.h"
#include "core/text.h"

namespace heddle::scene_file {
namespace {

simulator::Texture describe_texture(const Item& item, const Item& buffer) {
    using Channel = simulator::Texture::Channel;
    using Mode = simulator::Texture::AddressMode;
    const auto require = [&](bool holds, const std::string& rule) {
        if (!holds) throw Error(Blame::input, "make the texture " + item.name, rule);
    };
    const core::Type& element = *buffer.element;
    const std::size_t channels = element.scalars.size();
    require(core::is_plain(element) && (channels == 1 || channels == 2 || channels == 4) &&
                core::contains("fbBhHiI", element.scalars.substr(0, 1)) && !element.name.starts_with("__"),
            fmt::format("{} holds {}, and a texel is 1, 2 or 4 floats, or integers of up to 32 bits", buffer.name,
                        element.name));
    const TextureOptions& options = item.texture;
    const char code = element.scalars[0];
    require(options.nearest || (code != 'i' && code != 'I'), "integers of 32 bits cannot be filtered: set `.nearest`");
    require(!options.wraps || (options.normalized && !options.border),
            "`.wraps` needs `.normalized`, and no `.border`");
    // The limits of every GPU that Heddle runs on.
    const long long limit = buffer.rank == 3 ? 16384 : 65536;
    require(std::ranges::max(buffer.extent) <= limit, fmt::format("each of its sizes must be at most {}", limit));

    const auto side = [&](int axis) { return static_cast<std::uint32_t>(std::max(buffer.extent[axis], 1LL)); };
    const Mode mode = options.wraps ? Mode::wrap : options.border ? Mode::border : Mode::clamp;
    return {.texels = {},
            .size = {side(0), side(1), side(2)},
            .channels = static_cast<std::uint32_t>(channels),
            .channel_bytes = static_cast<std::uint32_t>(element.size_bytes / channels),
            .channel = code == 'f'   ? Channel::floating
                       : code >= 'a' ? Channel::signed_integer
                                     : Channel::unsigned_integer,
            .address_modes = {mode, mode, mode},
            .is_linear = !options.nearest,
            .has_normalised_coordinates = options.normalized,
            .reads_normalised = code != 'f' && !options.nearest};
}

}  // namespace

std::string Resource::key_of(const Item& item, const ScenePlan& plan) {
    if (item.kind != detail::SceneItemKind::texture) return item.bytes;
    const Item& buffer = plan.buffers.at(item.second);
    return item.bytes + buffer.bytes + buffer.element->scalars;
}

std::shared_ptr<Resource> Resource::make(const Item& item, const ScenePlan& plan, interop::BufferManager& buffers,
                                         compute::Kernels& kernels) {
    auto made = std::make_shared<Resource>(Resource{item.name, key_of(item, plan)});
    if (item.kind == detail::SceneItemKind::texture) {
        const Item& buffer = plan.buffers.at(item.second);
        made->texture =
            buffers.device().make_texture(describe_texture(item, buffer), buffer.rank, "the texture " + item.name);
        made->scalars = buffer.element->scalars;
    } else {
        if (item.count() < 1)
            throw Error(Blame::input, "make the neighbour grid " + item.name, "its count must be above zero");
        made->grid = detail::GridState::make(
            buffers, kernels, {static_cast<std::size_t>(item.count()), {item.eye, item.target}, item.radius});
    }
    return made;
}

}  // namespace heddle::scene_file
