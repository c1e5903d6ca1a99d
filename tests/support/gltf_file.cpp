#include "support/gltf_file.h"

namespace support {
namespace {

template <class T>
int add_accessor(GltfFile& file, const std::string& type, int component, const std::vector<T>& values) {
    const std::size_t lanes = type == "SCALAR" ? 1
                              : type == "MAT4" ? 16
                                               : static_cast<std::size_t>(type[3] - '0'),
                      size = values.size() * sizeof(T);
    file.json["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", file.binary.size()}, {"byteLength", size}});
    file.binary.append(reinterpret_cast<const char*>(values.data()), size).append(-size % 4, '\0');
    file.json["buffers"][0]["byteLength"] = file.binary.size();
    file.json["accessors"].push_back({{"bufferView", file.json["bufferViews"].size() - 1},
                                      {"componentType", component},
                                      {"count", values.size() / lanes},
                                      {"type", type}});
    return static_cast<int>(file.json["accessors"].size()) - 1;
}

}  // namespace

GltfFile::GltfFile()
    : json(nlohmann::json::parse(
          R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}]})")) {
    primitive()["attributes"]["POSITION"] = add_floats("VEC3", {0, 0, 0, 1, 0, 0, 0, 1, 0});
    primitive()["indices"] = add_integers("SCALAR", {0, 1, 2});
}

int GltfFile::add_floats(const char* type, const std::vector<float>& values) {
    return add_accessor(*this, type, 5126, values);
}

int GltfFile::add_integers(const char* type, const std::vector<unsigned short>& values) {
    return add_accessor(*this, type, 5123, values);
}

void GltfFile::add_skin(const std::vector<unsigned short>& joints, const std::vector<float>& weights) {
    json["nodes"] = nlohmann::json::parse(R"([{"mesh": 0, "skin": 0}, {"children": [2]}, {"translation": [0, 1, 0]}])");
    json["scenes"][0]["nodes"] = {0, 1};
    const int binds = add_floats(
        "MAT4", {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1});
    json["skins"].push_back({{"joints", {1, 2}}, {"inverseBindMatrices", binds}});
    primitive()["attributes"]["JOINTS_0"] = add_integers("VEC4", joints);
    primitive()["attributes"]["WEIGHTS_0"] = add_floats("VEC4", weights);
}

void GltfFile::add_clip(int node, const char* path, const char* interpolation, const std::vector<float>& times,
                        const std::vector<float>& values) {
    const int input = add_floats("SCALAR", times), output = add_floats(path == std::string("rotation")  ? "VEC4"
                                                                       : path == std::string("weights") ? "SCALAR"
                                                                                                        : "VEC3",
                                                                       values);
    nlohmann::json& clip = json["animations"].emplace_back();
    clip["samplers"].push_back({{"input", input}, {"output", output}, {"interpolation", interpolation}});
    clip["channels"].push_back({{"sampler", 0}, {"target", {{"node", node}, {"path", path}}}});
}

std::string GltfFile::glb() const {
    std::string text = json.dump();
    text.append(-text.size() % 4, ' ');
    const auto word = [](std::size_t value) { return std::string(reinterpret_cast<const char*>(&value), 4); };
    const std::string chunks = word(text.size()) + "JSON" + text + word(binary.size()) + "BIN" + '\0' + binary;
    return "glTF" + word(2) + word(12 + chunks.size()) + chunks;
}

}  // namespace support
