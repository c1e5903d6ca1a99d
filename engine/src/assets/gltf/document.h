#pragma once

#include <tiny_gltf.h>

#include "assets/model_data.h"

namespace heddle::assets::gltf {

/// Parses a file in which every reference from one object to another is in range. Images keep their encoded bytes.
/// tinygltf trusts what it reads, so the container and the JSON are checked before it sees them.
tinygltf::Model parse(std::string_view bytes, const std::filesystem::path& folder, std::vector<std::string>& warnings);

/// For an index that `parse` has checked.
template <class T>
const T& at(const std::vector<T>& objects, int index) {
    return objects[static_cast<std::size_t>(index)];
}

}  // namespace heddle::assets::gltf
