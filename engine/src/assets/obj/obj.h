#pragma once

#include "assets/side_files.h"

namespace heddle::assets {

inline constexpr const char* not_a_model =
    "it is not a glTF, OBJ, PLY, FBX, STL, DAE or 3MF model. Blender can convert most others to .glb";

/// Reads Wavefront OBJ, whose line ends are "\n". Files that it names are looked for in `folder`. Throws Invalid.
ModelData read_obj(std::string_view text, const std::filesystem::path& folder, Progress& progress);

/// The material of a face that names none.
inline Material plain_material() {
    return {.base_color = {0.7F, 0.7F, 0.7F, 1}, .roughness = 0.6F, .double_sided = true};
}

/// Adds the materials of the MTL files that an `mtllib` line names. What cannot be read is a warning.
void read_mtl(std::string_view names, const std::filesystem::path& folder, std::map<std::string, Material>& materials,
              ImageBatch& images, ModelData& model);

}  // namespace heddle::assets
