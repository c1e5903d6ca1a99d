// Texture fetches and gathers, and surface loads and stores, through the objects of Launch::textures. Those have one
// level of detail. An Observer does not see these accesses, since a GPU lays texels out in a way of its own.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <optional>
#include <vector>

#include "compute/simulator/instructions/families.h"
#include "compute/simulator/sampler.h"
#include "compute/simulator/warp.h"

namespace heddle::simulator {
namespace {

/// `[handle, {layer, x, y, z}]`
struct Place {
    Place(Decoder& d, const ptx::Operand& operand) {
        const std::string_view shape = d.take_any({"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"});
        if (shape.empty() || operand.kind != ptx::Operand::Kind::address || operand.parts.size() != 1) d.fail();
        is_cube = shape.ends_with("cube");
        dimensions = is_cube ? 3 : static_cast<unsigned>(shape[shape.size() - 2] - '0');
        ptx::Operand name;
        name.name = operand.name;
        handle = d.source(name);

        is_layered = shape[0] == 'a';
        const unsigned first = is_layered ? 1 : 0, count = first + dimensions;
        const auto parts = d.elements(operand.parts[0], count == 3 ? 4 : count);
        layer = first == 1 ? d.source(parts[0]) : d.constant(0);
        for (unsigned axis = 0; axis < 3; ++axis)
            coordinates[axis] = axis < dimensions ? d.source(parts[first + axis]) : d.constant(0);
    }

    /// Null, after a Fault, if the handle is not one.
    const Texture* texture(Warp& warp, unsigned lane) const {
        const std::vector<Texture>& all = warp.core.grid.launch.textures;
        const auto found = std::ranges::find(all, warp.read(handle)[lane], &Texture::handle);
        if (found != all.end()) return &*found;
        warp.core.report(warp.fault(Fault::Kind::bad_texture, lane, warp.read(handle)[lane]));
        return nullptr;
    }

    [[nodiscard]] std::array<s64, 3> indices(const Warp& warp, unsigned lane) const {
        std::array<s64, 3> at{};
        for (unsigned axis = 0; axis < 3; ++axis)
            at[axis] = from_bits<s32>(warp.read(axis == dimensions ? layer : coordinates[axis])[lane]);
        return at;
    }

    [[nodiscard]] Texel filtered(const Texture& from, const Warp& warp, unsigned lane,
                                 std::optional<unsigned> gathered_channel) const {
        std::array<float, 3> at{};
        for (unsigned axis = 0; axis < 3; ++axis) at[axis] = from_bits<float>(warp.read(coordinates[axis])[lane]);
        const auto number = from_bits<u32>(warp.read(layer)[lane]);
        if (gathered_channel) return gather(from, at, number, *gathered_channel);
        if (is_cube) return sample_cube(from, at, number);
        // A GPU samples a 1D texture as a 2D one at y = 0, so a border along y halves what is filtered.
        return sample(from, is_layered ? dimensions : std::max(dimensions, 2U), at, number);
    }

    Slot handle = sink_slot, layer = sink_slot;
    std::array<Slot, 3> coordinates{};
    unsigned dimensions = 0;
    bool is_cube = false, is_layered = false;
};

void decode_fetch(Decoder& d) {
    const Place place(d, d.operand(1));
    const std::string_view level = d.take_any({"base", "level", "grad"});
    if (level == "level" || level == "grad") d.operand(level == "level" ? 2 : 3);
    if (!d.take("v4") || d.take_type().size_bytes != 4) d.fail();
    const bool is_filtered = d.take_type() == "f32";
    const std::optional<unsigned> gathered = d.is("tld4") ? d.take_index({"r", "g", "b", "a"}) : std::nullopt;
    if (d.is("tld4") && (!gathered || !is_filtered || place.dimensions != 2)) d.fail();
    std::vector<Slot> channels;
    for (const ptx::Operand& each : d.elements(d.operand(0), 4)) channels.push_back(d.target(each));
    d.emit([=](Warp& warp) {
        for (const unsigned lane : EachLane{warp.lanes()}) {
            Texel texel{};
            if (const Texture* texture = place.texture(warp, lane))
                texel = is_filtered ? place.filtered(*texture, warp, lane, gathered)
                                    : fetch(*texture, place.indices(warp, lane));
            for (unsigned c = 0; c < 4; ++c) warp.target(channels[c])[lane] = texel[c];
        }
    });
}

enum class Boundary { trap, clamp, zero };

/// A surface's x is in bytes. Null if the access is to be skipped.
std::byte* surface_bytes(Warp& warp, unsigned lane, const Place& place, Boundary boundary, u32 size_bytes,
                         bool is_store) {
    const Texture* surface = place.texture(warp, lane);
    if (surface == nullptr) return nullptr;
    const std::array<s64, 3> at = place.indices(warp, lane);
    const std::array<s64, 3> size{s64{surface->size[0]} * surface->channels * surface->channel_bytes, surface->size[1],
                                  surface->size[2]};
    s64 offset = 0;
    bool is_inside = true;
    for (unsigned axis = 3; axis-- > 0;) {
        const s64 last = size[axis] - (axis == 0 ? size_bytes : 1),
                  nearest = std::max<s64>(std::min(at[axis], last), 0);
        is_inside = is_inside && last >= 0 && (nearest == at[axis] || boundary == Boundary::clamp);
        offset = offset * size[axis] + nearest;
    }
    if (is_inside && at[0] % size_bytes == 0) return &surface->texels[static_cast<std::size_t>(offset)];
    if (is_inside || boundary == Boundary::trap) {
        Fault fault = warp.fault(is_inside ? Fault::Kind::misaligned : Fault::Kind::out_of_range, lane, to_bits(at[0]));
        fault.space = Space::other;
        fault.size_bytes = size_bytes;
        fault.is_write = is_store;
        warp.core.report(fault);
    }
    return nullptr;
}

void decode_surface_access(Decoder& d) {
    const bool is_store = d.is("sust");
    const Place place(d, d.operand(is_store ? 0 : 1));
    const auto boundary = static_cast<Boundary>(d.take_index({"trap", "clamp", "zero"}).value_or(0));
    const std::optional<unsigned> vector = d.take_index({"v2", "v4"});
    const u32 count = vector ? 2U << *vector : 1, element_bytes = d.take_type().size_bytes;
    std::vector<Slot> registers;
    for (const ptx::Operand& each : d.elements(d.operand(is_store ? 1 : 0), count))
        registers.push_back(is_store ? d.source(each) : d.target(each));
    d.emit([=](Warp& warp) {
        for (const unsigned lane : EachLane{warp.lanes()}) {
            std::byte* bytes = surface_bytes(warp, lane, place, boundary, count * element_bytes, is_store);
            for (std::size_t i = 0; i < count; ++i) {
                if (!is_store) warp.target(registers[i])[lane] = 0;
                if (bytes == nullptr) continue;
                if (is_store)
                    std::memcpy(bytes + i * element_bytes, &warp.read(registers[i])[lane], element_bytes);
                else
                    std::memcpy(&warp.target(registers[i])[lane], bytes + i * element_bytes, element_bytes);
            }
        }
    });
}

}  // namespace

bool decode_texture(Decoder& d) {
    if (d.is_any({"tex", "tld4"}))
        decode_fetch(d);
    else if (d.is("suld", "b") || d.is("sust", "b"))
        decode_surface_access(d);
    else
        return false;
    return true;
}

}  // namespace heddle::simulator
