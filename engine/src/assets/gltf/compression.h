// These throw Invalid for damaged data.
#pragma once

#include "assets/gltf/document.h"

namespace heddle::assets::gltf {

/// A buffer view's bytes. `extension` is its EXT_meshopt_compression.
std::string unpack_meshopt(Document& document, const Value& extension, std::string_view packed);

/// If the primitive is compressed with Draco, makes its accessors the document's only unpacked ones.
void unpack_draco(Document& document, const Value& primitive);

}  // namespace heddle::assets::gltf
