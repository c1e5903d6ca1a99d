#include "render/textures.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include <algorithm>

#include "core/text.h"
#include "gl/bindings.h"

namespace heddle::render {
namespace {

/// There is an array for each power of two between these sides, in texels.
constexpr int min_side = 128, max_linear_side = 4096, max_srgb_side = 8192;
static_assert(gl::levels_for({max_linear_side / min_side, 1}) + gl::levels_for({max_srgb_side / min_side, 1}) ==
              gl::slot::max_texture_arrays);

GLenum format_of(bool is_srgb) {
    return is_srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8;
}

/// Copies every mipmap of the first `count` layers of `from` into an array, from its layer `first` on.
void copy_levels(gl::Api& gl, const gl::Object& from, GLenum target, const gl::Object& to, int side, int first,
                 int count) {
    for (int level = 0; side >> level > 0; ++level)
        gl.CopyImageSubData(from.get(), target, level, 0, 0, 0, to.get(), GL_TEXTURE_2D_ARRAY, level, 0, 0, first,
                            side >> level, side >> level, count);
}

Size halved(Size size, int times) {
    return {std::max(size.width >> times, 1), std::max(size.height >> times, 1)};
}

/// Repeats the image in the corner of `square` over the rest. Half of the rest continues its far edge, and half leads
/// up to its near edge, which the sampler's own wrapping puts next.
void tile(gl::Api& gl, const gl::Object& square, Size size, int side) {
    for (const bool is_across : {true, false}) {
        const auto copy = [&](int from, int to, int count) {
            const int2 along = is_across ? int2{1, 0} : int2{0, 1};
            gl.CopyImageSubData(square.get(), GL_TEXTURE_2D, 0, from * along.x, from * along.y, 0, square.get(),
                                GL_TEXTURE_2D, 0, to * along.x, to * along.y, 0, is_across ? count : side,
                                is_across ? size.height : count, 1);
        };
        const int period = is_across ? size.width : size.height, lead = (side - period) / 2;
        for (int filled = period; filled < side - lead; filled *= 2)
            copy(0, filled, std::min(filled, side - lead - filled));
        if (lead > 0) copy((period - lead % period) % period, side - lead, lead);
    }
}

}  // namespace

/// Mesa refuses a texture of over 1 GiB on some GPUs, whatever is free.
int Textures::max_layers(int side) const {
    const int allowed = gl::get_integer(gl_, GL_MAX_ARRAY_TEXTURE_LAYERS);
    if (!core::contains(reinterpret_cast<const char*>(gl_.GetString(GL_VERSION)), "Mesa")) return allowed;
    return std::min(allowed, (3 << 26) / side / side);
}

Textures::Layer Textures::allocate(const Use& use) {
    const auto longest = static_cast<unsigned>(std::max(use.image->size.width, use.image->size.height));
    const int max_side = use.is_srgb ? max_srgb_side : max_linear_side;
    const int best = std::clamp(static_cast<int>(std::bit_ceil(longest)), min_side, max_side);
    // If its own array is full, it takes a smaller one, or failing those a larger.
    for (int side = best; side <= max_side; side = side > best ? side * 2 : side > min_side ? side / 2 : best * 2) {
        const auto found =
            std::ranges::find_if(arrays_, [&](const Array& a) { return a.side == side && a.is_srgb == use.is_srgb; });
        const auto index = static_cast<std::size_t>(found - arrays_.begin());
        if (index == arrays_.size()) arrays_.emplace_back(side, use.is_srgb);
        core::RangeAllocator& layers = arrays_[index].layers;
        if (static_cast<int>(layers.place_for(1)) >= max_layers(side)) continue;
        int halvings = 0;
        while (static_cast<int>(longest) >> halvings > side) ++halvings;
        if (halvings > 0) {
            const Size given = use.image->size, shown = halved(given, halvings);
            log_.write(LogLevel::warning,
                       fmt::format("A texture of {}x{} is shown at {}x{}: {}.", given.width, given.height, shown.width,
                                   shown.height,
                                   side == best ? "that is the limit" : "the driver has no room for more of its size"));
        }
        return {index, layers.allocate(1), halvings};
    }
    throw Error(Blame::input, "make room for material textures", "there are more than this GL driver's arrays hold",
                "Join small images into atlases.");
}

std::map<Textures::Use, Textures::Location> Textures::add(std::span<const Use> uses) {
    collect();
    std::map<Use, Layer> added;
    for (const Use& use : uses) {
        if (!layers_.contains(use) && !added.contains(use)) added.emplace(use, allocate(use));
    }
    for (Array& array : arrays_) {
        if (const auto needed = static_cast<int>(array.layers.end()); needed > array.capacity)
            resize(array, std::clamp(array.capacity + array.capacity / 2, needed, max_layers(array.side)));
    }
    for (auto& [use, layer] : added) copy_into(use, layer);
    layers_.merge(added);

    std::map<Use, Location> locations;
    for (const Use& use : uses) {
        Layer& layer = layers_.at(use);
        Location location = layer.location.lock();
        // The deleter lives as long as any weak pointer, so it must let go of the image when it runs.
        auto release = [released = released_, held = use](const Place* value) mutable {
            const std::unique_ptr<const Place> owned(value);
            released->push_back(std::move(held));
        };
        const Place place{static_cast<int>(layer.array << 16U | layer.index.first()),
                          halved(use.image->size, layer.halvings), arrays_[layer.array].side};
        if (!location) location = {new Place(place), release};
        layer.location = locations[use] = location;
    }
    return locations;
}

void Textures::collect() {
    if (released_->empty()) return;
    for (const Use& use : std::exchange(*released_, {})) layers_.erase(use);
    for (Array& array : arrays_) {
        if (const auto used = static_cast<int>(array.layers.end()); 4 * used < array.capacity) resize(array, 2 * used);
    }
}

void Textures::refresh(const std::shared_ptr<const Image>& image, GLuint buffer, std::uint64_t revision) {
    for (auto next = layers_.lower_bound({image, false}); next != layers_.end() && next->first.image == image; ++next) {
        if (next->second.revision != revision) copy_into(next->first, next->second, buffer);
        next->second.revision = revision;
    }
}

void Textures::resize(Array& array, int capacity) {
    if (capacity == 0) {
        array.texture = {};
        array.capacity = 0;
        return;
    }
    const Size size{array.side, array.side};
    gl::Object made =
        gl::make_texture(gl_, "material textures", format_of(array.is_srgb), size, gl::levels_for(size), capacity);
    gl_.TextureParameteri(made.get(), GL_TEXTURE_WRAP_S, GL_REPEAT);
    gl_.TextureParameteri(made.get(), GL_TEXTURE_WRAP_T, GL_REPEAT);
    // llvmpipe's anisotropic filter takes most of its frame, and leaves black specks.
    if (gl_.EXT_texture_filter_anisotropic != 0 && !gl::is_software(gl_))
        gl_.TextureParameterf(made.get(), GL_TEXTURE_MAX_ANISOTROPY_EXT, 8);
    const int kept = std::min(array.capacity, static_cast<int>(array.layers.end()));
    if (kept > 0) copy_levels(gl_, array.texture, GL_TEXTURE_2D_ARRAY, made, array.side, 0, kept);
    array.texture = std::move(made);
    array.capacity = capacity;
}

// The mipmaps are made apart, because GL would make those of every layer of an array.
void Textures::copy_into(const Use& use, Layer& layer, GLuint buffer) {
    const Array& array = arrays_[layer.array];
    const Size size{array.side, array.side}, kept = halved(use.image->size, layer.halvings);
    gl::Object original = std::move(layer.original), square = std::move(layer.square);
    if (!original)
        original = gl::make_texture(gl_, "an image", format_of(use.is_srgb), use.image->size, layer.halvings + 1);
    if (!square) square = gl::make_texture(gl_, "an image", format_of(use.is_srgb), size, gl::levels_for(size));
    gl::write_pixels(gl_, original, *use.image, buffer);
    if (layer.halvings > 0) gl_.GenerateTextureMipmap(original.get());
    gl_.CopyImageSubData(original.get(), GL_TEXTURE_2D, layer.halvings, 0, 0, 0, square.get(), GL_TEXTURE_2D, 0, 0, 0,
                         0, kept.width, kept.height, 1);
    tile(gl_, square, kept, array.side);
    gl_.GenerateTextureMipmap(square.get());
    copy_levels(gl_, square, GL_TEXTURE_2D, array.texture, array.side, static_cast<int>(layer.index.first()), 1);
    if (buffer == 0) return;
    layer.original = std::move(original);
    layer.square = std::move(square);
}

void Textures::bind() const {
    for (GLuint index = 0; index < arrays_.size(); ++index)
        gl_.BindTextureUnit(gl::slot::first_texture_array_unit + index, arrays_[index].texture.get());
}

}  // namespace heddle::render
