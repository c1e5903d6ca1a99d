// The readers for each part of a parsed file. All throw Invalid.
#pragma once

#include "assets/gltf/document.h"

namespace heddle::assets::gltf {

/// The file's materials, then glTF's default one.
std::vector<Material> read_materials(const tinygltf::Model& model, std::vector<std::string>& warnings);

/// None, with a warning, for what cannot be drawn as triangles.
std::optional<Primitive> read_primitive(const tinygltf::Model& model, const tinygltf::Primitive& source,
                                        const std::vector<Material>& materials, std::vector<std::string>& warnings);

std::vector<kernels::Node> read_nodes(const tinygltf::Model& model);
Skin read_skin(const tinygltf::Model& model, const tinygltf::Skin& source);
Clip read_clip(const tinygltf::Model& model, const tinygltf::Animation& source);

}  // namespace heddle::assets::gltf
