#pragma once

#include "assets/model_data.h"

namespace heddle::assets {

/// Reads a .glb or .gltf, told apart by their contents. "builtin:NAME" is a file of assets/ inside the library.
ModelData load_model(const std::filesystem::path& path);

}  // namespace heddle::assets
