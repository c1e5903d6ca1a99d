// Reads FBX, STL, COLLADA and 3MF, by having the `assimp` program convert them to glTF. Its crashes are then not ours.
#pragma once

#include "assets/model_data.h"

namespace heddle::assets {

/// The file extension of the format, if the contents are one of the four. `start` is their first text, without spaces
/// before it.
std::optional<std::string> assimp_format_of(std::string_view bytes, std::string_view start);

/// Images that it names are looked for in `folder`. Throws Invalid.
ModelData read_with_assimp(std::string_view bytes, const std::string& format, const std::filesystem::path& folder,
                           Progress& progress);

/// Folds each chain of helper nodes that assimp makes for an FBX node's pivots into that node.
void fold_pivots(ModelData& model);

}  // namespace heddle::assets
