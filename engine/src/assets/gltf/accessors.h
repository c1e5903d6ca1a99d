// Reads glTF accessors, whether strided, normalised or sparse. These check counts against bytes, and throw Invalid.
#pragma once

#include <cstdint>

#include "assets/gltf/document.h"

namespace heddle::assets::gltf {

inline constexpr std::size_t unsigned_int = 5125;

/// Calls `visit` with a zero of the type that a `componentType` stands for, or that `instead` does.
template <class Visit>
void with_component(const Value& type, const Visit& visit, std::optional<std::size_t> instead = {}) {
    const std::size_t code = instead ? *instead : type.whole();
    if (code == 5120) return visit(std::int8_t{});
    if (code == 5121) return visit(std::uint8_t{});
    if (code == 5122) return visit(std::int16_t{});
    if (code == 5123) return visit(std::uint16_t{});
    if (code == unsigned_int) return visit(std::uint32_t{});
    if (code == 5126) return visit(float{});
    type.refuse("which is no component type");
}

std::size_t component_count(const Value& accessor);

/// Whether NaN and infinity are refused, or left for the caller to mend.
enum class Numbers { finite, any };

/// V is float, float2, float3, float4 or 16 floats.
template <class V>
std::vector<V> read_vectors(Document& document, const Value& reference, Numbers numbers = Numbers::finite);
using Matrix = std::array<float, 16>;

/// Reads a VEC3 or a VEC4 accessor. `w` is the fourth component of a VEC3.
std::vector<float4> read_padded(Document& document, const Value& reference, float w, Numbers numbers = Numbers::finite);
std::vector<unsigned> read_integers(Document& document, const Value& reference, std::size_t lanes);

}  // namespace heddle::assets::gltf
