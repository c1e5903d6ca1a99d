// The readers for each part of a file. All throw Invalid.
#pragma once

#include "assets/gltf/document.h"
#include "assets/side_files.h"

namespace heddle::assets::gltf {

/// Whether a buffer view has the newer codec or filter of KHR_meshopt_compression, and this build's library does not.
bool needs_newer_meshopt(const Value& extension, std::string_view packed);
/// Decompresses a buffer view. `extension` is its KHR_ or EXT_meshopt_compression object.
std::string unpack_meshopt(Document& document, const Value& extension, std::string_view packed);
/// Replaces the document's `unpacked_accessors` with the primitive's, if it is compressed with Draco.
void unpack_draco(Document& document, const Value& primitive);

/// Which TEXCOORD attributes become a mesh's `uvs` and `second_uvs`.
using UvSets = std::array<std::size_t, 2>;

/// Returns glTF's default material if `reference` is absent, and the sets that its textures read.
std::pair<Material, UvSets> read_material(Document& document, const Value& reference, ImageBatch& images,
                                          ModelData& model);

/// Reads all but the material. The result is empty if there is nothing to draw.
Primitive read_primitive(Document& document, const Value& source, const UvSets& uv_sets, ModelData& model);

/// Sets the model's nodes and their names.
void read_nodes(const Document& document, ModelData& model);
/// A node's own, in double precision. The matrix is by columns.
std::vector<double> matrix_of(const Value& node);
Origin translation_of(const Value& node);
/// Once all else is read: if the meshes are far from zero and near each other, moves them there, and sets the origin.
void rebase(const Document& document, ModelData& model);
/// Reads a node's EXT_mesh_gpu_instancing attributes.
std::vector<Transform> read_instances(Document& document, const Value& attributes);
Skin read_skin(Document& document, const Value& source);
Attached<Camera> read_camera(const Value& source);
Attached<Light> read_light(const Value& source);

/// A node's range of the model's morph weights. It starts at a multiple of four.
struct WeightRun {
    unsigned first = 0, count = 0;
};
Clip read_clip(Document& document, const Value& source, const std::vector<WeightRun>& weights_by_node);

}  // namespace heddle::assets::gltf
