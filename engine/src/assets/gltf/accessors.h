#pragma once

#include <cstring>

#include "assets/gltf/document.h"

namespace heddle::assets::gltf {

/// These check counts against bytes, and throw Invalid. They read strided, normalised and sparse accessors.
std::string_view view_bytes(const tinygltf::Model& model, int view);
/// `lanes` floats an element, all finite.
std::vector<float> read_floats(const tinygltf::Model& model, int accessor, std::size_t lanes);
std::vector<unsigned> read_integers(const tinygltf::Model& model, int accessor, std::size_t lanes);

template <class V>
std::vector<V> read_vectors(const tinygltf::Model& model, int accessor) {
    const std::vector<float> floats = read_floats(model, accessor, sizeof(V) / sizeof(float));
    std::vector<V> vectors(floats.size() * sizeof(float) / sizeof(V));
    if (!floats.empty()) std::memcpy(static_cast<void*>(vectors.data()), floats.data(), floats.size() * sizeof(float));
    return vectors;
}

/// Three lanes or four, with `w` for a missing fourth.
std::vector<float4> read_padded(const tinygltf::Model& model, int accessor, float w);

}  // namespace heddle::assets::gltf
