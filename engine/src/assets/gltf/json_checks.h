#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace heddle::assets::gltf {

/// Throws Invalid unless `text` is glTF 2.0 JSON that needs no unknown extension, whose references are in range and
/// whose numbers have the right types. An unknown optional extension is a warning.
void check_json(std::string_view text, std::vector<std::string>& warnings);

}  // namespace heddle::assets::gltf
