#pragma once

#include "assets/model_data.h"

namespace heddle::assets {

/// Reads glTF 2.0, as .gltf or .glb. Files that it names are looked for in `folder`. Throws Invalid.
ModelData read_gltf(std::string_view bytes, const std::filesystem::path& folder, Progress& progress,
                    const ModelOptions& options = {});
/// The same for a .glb that assimp wrote. Its extensions are ignored, since they only misstate Phong materials.
ModelData read_converted_gltf(std::string_view bytes, const std::filesystem::path& folder, Progress& progress);

}  // namespace heddle::assets
