#include "assets/gltf/json_checks.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "assets/model_data.h"
#include "core/text.h"

namespace heddle::assets::gltf {
namespace {

using Json = nlohmann::json;

constexpr int max_depth = 200;
constexpr std::array supported_extensions{"KHR_mesh_quantization", "KHR_materials_emissive_strength"};

/// Where references stand, with * for every element or member, and the array that they index.
constexpr std::pair<const char*, const char*> references[] = {
    {"scene", "scenes"},
    {"scenes/*/nodes/*", "nodes"},
    {"nodes/*/children/*", "nodes"},
    {"nodes/*/mesh", "meshes"},
    {"nodes/*/skin", "skins"},
    {"skins/*/joints/*", "nodes"},
    {"skins/*/inverseBindMatrices", "accessors"},
    {"meshes/*/primitives/*/attributes/*", "accessors"},
    {"meshes/*/primitives/*/targets/*/*", "accessors"},
    {"meshes/*/primitives/*/indices", "accessors"},
    {"meshes/*/primitives/*/material", "materials"},
    {"accessors/*/bufferView", "bufferViews"},
    {"accessors/*/sparse/*/bufferView", "bufferViews"},
    {"bufferViews/*/buffer", "buffers"},
    {"images/*/bufferView", "bufferViews"},
    {"textures/*/source", "images"},
    {"textures/*/sampler", "samplers"},
    {"materials/*/*/index", "textures"},
    {"materials/*/pbrMetallicRoughness/*/index", "textures"},
    {"animations/*/channels/*/target/node", "nodes"},
    {"animations/*/samplers/*/input", "accessors"},
    {"animations/*/samplers/*/output", "accessors"},
};

/// tinygltf takes its default for one of these that has the wrong type, which would misread the file.
constexpr std::array counts{"accessors/*/byteOffset",          "accessors/*/count",         "accessors/*/sparse/count",
                            "accessors/*/sparse/*/byteOffset", "bufferViews/*/byteOffset",  "bufferViews/*/byteLength",
                            "bufferViews/*/byteStride",        "meshes/*/primitives/*/mode"};
constexpr std::pair<const char*, std::size_t> vectors[] = {
    {"nodes/*/matrix", 16}, {"nodes/*/translation", 3},        {"nodes/*/rotation", 4},
    {"nodes/*/scale", 3},   {"materials/*/emissiveFactor", 3}, {"materials/*/pbrMetallicRoughness/baseColorFactor", 4},
};

using Visit = std::function<void(const Json&, const std::string& where)>;

void for_each(const Json& value, std::string_view pattern, const std::string& where, const Visit& visit) {
    if (pattern.empty()) return visit(value, where);
    const std::string step(pattern.substr(0, pattern.find('/')));
    const std::string_view rest = pattern.substr(std::min(step.size() + 1, pattern.size()));
    if (step != "*") {
        if (value.contains(step)) for_each(value[step], rest, where.empty() ? step : where + '.' + step, visit);
    } else if (value.is_structured()) {
        for (const auto& item : value.items()) {
            for_each(item.value(), rest, value.is_array() ? where + '[' + item.key() + ']' : where + '.' + item.key(),
                     visit);
        }
    }
}

std::string shown(const Json& value) {
    return value.dump(-1, ' ', true).substr(0, 60);
}

Json parse_json(std::string_view text) {
    const auto limit_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
        if (depth > max_depth) throw Invalid(fmt::format("its JSON is nested more than {} deep", max_depth));
        return true;
    };
    try {
        return Json::parse(text, limit_depth);
    } catch (const Json::exception& error) {
        const std::string_view message = error.what();
        throw Invalid("its JSON is broken: " + std::string(message.substr(message.find("] ") + 2, 200)));
    }
}

void check_extensions(const Json& root, std::vector<std::string>& warnings) {
    const auto supported = [](const Json& name) {
        return std::count(supported_extensions.begin(), supported_extensions.end(), name) > 0;
    };
    for_each(root, "extensionsRequired/*", "", [&](const Json& name, const std::string& /*where*/) {
        if (!supported(name))
            throw Invalid("it requires the extension " + shown(name) + ", which Heddle does not have");
    });
    for_each(root, "extensionsUsed/*", "", [&](const Json& name, const std::string& /*where*/) {
        if (!supported(name)) warnings.push_back("the extension " + shown(name) + " is ignored");
    });
}

}  // namespace

void check_json(std::string_view text, std::vector<std::string>& warnings) {
    const Json root = parse_json(text);
    if (!root.contains("asset") || !root["asset"].contains("version"))
        throw Invalid("it is JSON, but not glTF: it has no asset.version");
    if (const std::string version = shown(root["asset"]["version"]); !version.starts_with("\"2.")) {
        throw Invalid("its glTF version is " + version + ", and Heddle reads 2.0");
    }
    check_extensions(root, warnings);

    for (const auto& [pattern, target] : references) {
        const std::size_t size = root.contains(target) && root[target].is_array() ? root[target].size() : 0;
        for_each(root, pattern, "", [&, name = target](const Json& index, const std::string& where) {
            if (index.is_number_unsigned() && index.get<std::size_t>() < size) return;
            throw Invalid(fmt::format("{} is {}, and the file has {} {}", where, shown(index), size, name));
        });
    }
    for (const char* pattern : counts) {
        for_each(root, pattern, "", [](const Json& count, const std::string& where) {
            if (count.is_number_unsigned() && count.get<std::size_t>() <= 0x7FFFFFFF) return;
            throw Invalid(fmt::format("{} is {}, not a whole number from 0 to 2147483647", where, shown(count)));
        });
    }
    for (const auto& [pattern, lanes] : vectors) {
        for_each(root, pattern, "", [size = lanes](const Json& vector, const std::string& where) {
            const auto fits = [](const Json& number) {
                return number.is_number() && std::abs(number.get<double>()) < 3e38;
            };
            if (vector.is_array() && vector.size() == size && std::all_of(vector.begin(), vector.end(), fits)) return;
            throw Invalid(fmt::format("{} is {}, not {} finite numbers", where, shown(vector), size));
        });
    }
}

}  // namespace heddle::assets::gltf
