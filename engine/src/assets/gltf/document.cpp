#include "assets/gltf/document.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include <cctype>

#include "assets/gltf/parts.h"
#include "assets/images.h"
#include "core/fields.h"
#include "core/text.h"

namespace heddle::assets::gltf {
namespace {

constexpr int max_depth = 200;
constexpr std::size_t max_unpacked_bytes = std::size_t{16} << 30U;
constexpr std::array supported_extensions{"KHR_draco_mesh_compression", "EXT_meshopt_compression",
                                          "KHR_meshopt_compression",    "KHR_mesh_quantization",
                                          "EXT_mesh_gpu_instancing",    "KHR_texture_transform",
                                          "EXT_texture_webp",           "KHR_lights_punctual",
                                          "KHR_materials_unlit",        "KHR_materials_emissive_strength",
                                          "KHR_materials_variants",     "KHR_materials_ior",
                                          "KHR_materials_specular",     "KHR_materials_clearcoat",
                                          "KHR_materials_sheen",        "KHR_materials_transmission",
                                          "KHR_materials_volume",       "KHR_materials_pbrSpecularGlossiness"};

/// Checks a .glb's chunks against its size. Returns the JSON one, and finds any binary one.
std::string_view split_chunks(std::string_view bytes, std::optional<std::string_view>& binary) {
    const auto need = [&](std::size_t size) {
        if (size > bytes.size())
            throw Invalid(fmt::format("it is cut short: it has {} of {} bytes", bytes.size(), size));
    };
    const auto word_at = [&](std::size_t offset) -> std::size_t { return core::load<std::uint32_t>(&bytes[offset]); };
    need(20);
    if (word_at(4) != 2)
        throw Invalid(fmt::format("it is version {} of the .glb format, and Heddle reads 2", word_at(4)));
    need(word_at(8));
    if (bytes.substr(16, 4) != "JSON") throw Invalid("its first chunk is not JSON");
    const std::size_t json_end = 20 + word_at(12);
    need(json_end);
    if (json_end + 8 <= bytes.size() && bytes.substr(json_end + 4, 3) == "BIN") {
        need(json_end + 8 + word_at(json_end));
        binary = bytes.substr(json_end + 8, word_at(json_end));
    }
    return bytes.substr(20, json_end - 20);
}

nlohmann::json parse_json(std::string_view text) {
    if (core::bracket_depth(text) > max_depth)
        throw Invalid(fmt::format("its JSON is nested more than {} deep", max_depth));
    try {
        return nlohmann::json::parse(text);
    } catch (const nlohmann::json::exception& error) {
        const std::string_view message = error.what();
        throw Invalid("its JSON is broken: " + std::string(message.substr(message.find("] ") + 2, 200)));
    }
}

std::string from_base64(std::string_view text) {
    std::string bytes;
    bytes.reserve(text.size() / 4 * 3);
    unsigned held = 0, bits = 0;
    for (const char c : text) {
        if (c == '=' || c == '\n' || c == '\r' || c == ' ') continue;
        const int value = c >= 'A' && c <= 'Z'   ? c - 'A'
                          : c >= 'a' && c <= 'z' ? c - 'a' + 26
                          : c >= '0' && c <= '9' ? c - '0' + 52
                          : c == '+' || c == '-' ? 62
                          : c == '/' || c == '_' ? 63
                                                 : -1;
        if (value < 0) throw Invalid("its data URI is not base64");
        held = held << 6U | static_cast<unsigned>(value);
        bits += 6;
        if (bits >= 8) bytes += static_cast<char>(held >> (bits -= 8));
    }
    return bytes;
}

std::string unescape(std::string_view uri) {
    std::string text;
    for (std::size_t i = 0; i < uri.size(); ++i) {
        const auto is_hex = [&](std::size_t at) {
            return at < uri.size() && std::isxdigit(static_cast<unsigned char>(uri[at])) != 0;
        };
        const bool is_escape = uri[i] == '%' && is_hex(i + 1) && is_hex(i + 2);
        text += is_escape ? static_cast<char>(std::stoi(std::string(uri.substr(i + 1, 2)), nullptr, 16)) : uri[i];
        i += is_escape ? 2 : 0;
    }
    return text;
}

std::string read_data_uri(std::string_view uri) {
    const std::size_t comma = std::min(uri.find(','), uri.size() - 1);
    return uri.substr(0, comma).ends_with("base64") ? from_base64(uri.substr(comma + 1))
                                                    : unescape(uri.substr(comma + 1));
}

}  // namespace

Document::Document(std::string_view bytes, std::filesystem::path folder, ModelOptions options, ModelData& model,
                   bool is_converted)
    : folder_(std::move(folder)), options_(std::move(options)) {
    const std::string_view text = bytes.starts_with("glTF") ? split_chunks(bytes, binary_chunk_) : bytes;
    json_ = std::make_unique<nlohmann::json>(parse_json(core::normalise_text(text)));
    if (!json_->is_object() || !json_->contains("asset"))
        throw Invalid("it is JSON, but not glTF: it has no asset.version");
    if (is_converted) {
        json_->erase("extensionsUsed");
        for (nlohmann::json& material : (*json_)["materials"]) material.erase("extensions");
        if ((*json_)["materials"].is_null()) json_->erase("materials");
    }
    root_ = {json_.get(), ""};
    check_header(model);
}

Document::~Document() = default;

void Document::check_header(ModelData& model) const {
    const Value version = root_["asset"]["minVersion"] ? root_["asset"]["minVersion"] : root_["asset"]["version"];
    if (root_["asset"]["minVersion"] ? version.text() != "2.0" : !version.text().starts_with('2'))
        version.refuse("and Heddle reads version 2.0");
    const auto is_supported = [](const Value& name) {
        return std::ranges::count(supported_extensions, name.text()) > 0;
    };
    for (const Value& name : root_["extensionsRequired"].elements()) {
        if (name.text() == "KHR_texture_basisu")
            throw Invalid(std::string("it requires KTX2 textures (KHR_texture_basisu), which Heddle does not read. ") +
                          ktx_remedy);
        // Without one of these, a model still has its shape and its main colours.
        if (!is_supported(name) && core::contains(name.text(), "_materials_"))
            model.warn("the extension " + name.text().substr(0, 100) + " is ignored");
        else if (!is_supported(name))
            throw Invalid("it requires the extension " + name.text().substr(0, 100) + ", which Heddle does not have");
    }
    for (const Value& name : root_["extensionsUsed"].elements()) {
        if (!is_supported(name)) model.warn("the extension " + name.text().substr(0, 100) + " is ignored");
    }
}

Value Document::follow(const Value& reference, const char* array) const {
    return root_[array].at(reference.index_into(root_[array]));
}

void Document::count_unpacked(std::size_t size_bytes) {
    require_within(unpacked_bytes_ += size_bytes, max_unpacked_bytes, "bytes of data once unpacked");
}

std::string Document::file_name(const std::string& uri) const {
    // Some exporters do not escape a name that has a % in it.
    std::error_code ignored;
    return std::filesystem::exists(folder_ / uri, ignored) ? uri : unescape(uri);
}

std::string Document::read_image(const std::string& uri) const {
    return uri.starts_with("data:") ? read_data_uri(uri) : read_image_file(folder_, file_name(uri));
}

void Document::list_side_files(ModelData& model, const Progress& progress) const {
    for (const char* array : {"buffers", "images"}) {
        for (const nlohmann::json& source : (*json_)[array]) {
            progress.stop_if_cancelled();
            // What is unused has not been checked, and may be of any type.
            const auto* uri = source.contains("uri") ? source["uri"].get_ptr<const std::string*>() : nullptr;
            if (uri != nullptr && !uri->starts_with("data:")) list_side_file(model, folder_, file_name(*uri));
        }
    }
}

std::string_view Document::buffer(std::size_t index) {
    const Value source = root_["buffers"].at(index);
    const bool is_chunk = !source["uri"] && index == 0 && binary_chunk_;
    if (!is_chunk && !buffers_.contains(index)) {
        const std::string uri = source["uri"].text();
        try {
            buffers_[index] = uri.starts_with("data:")
                                  ? read_data_uri(uri)
                                  : read_buffer_file(folder_, file_name(uri), options_.allowed_folders);
        } catch (const Invalid& invalid) {
            throw Invalid(fmt::format("its buffer {} cannot be read: {}",
                                      uri.starts_with("data:") ? std::to_string(index) : unescape(uri).substr(0, 200),
                                      invalid.what()));
        }
        count_unpacked(buffers_[index].size());
    }
    const std::string_view bytes = is_chunk ? *binary_chunk_ : buffers_[index];
    if (bytes.size() < source["byteLength"].whole())
        throw Invalid(fmt::format("buffer {} is cut short: it has {} of {} bytes", index, bytes.size(),
                                  source["byteLength"].whole()));
    return bytes;
}

std::string_view Document::slice_buffer(const Value& owner, std::size_t index) {
    const std::string_view bytes = buffer(owner["buffer"].index_into(root_["buffers"]));
    const std::size_t first = owner["byteOffset"].whole(0), size = owner["byteLength"].whole();
    if (first + size > bytes.size())
        throw Invalid(
            fmt::format("buffer view {} ends at byte {}, and its buffer has {}", index, first + size, bytes.size()));
    return bytes.substr(first, size);
}

std::string_view Document::view(const Value& reference) {
    const Value source = follow(reference, "bufferViews"), extensions = source["extensions"];
    const Value packed =
        extensions[extensions["KHR_meshopt_compression"] ? "KHR_meshopt_compression" : "EXT_meshopt_compression"];
    const std::size_t index = reference.whole();
    // A file may hold the plain bytes as well, in a fallback buffer.
    if (!packed ||
        (needs_newer_meshopt(packed, slice_buffer(packed, index)) && follow(source["buffer"], "buffers")["uri"]))
        return slice_buffer(source, index);
    if (!unpacked_views_.contains(index))
        unpacked_views_[index] = unpack_meshopt(*this, packed, slice_buffer(packed, index));
    return unpacked_views_[index];
}

}  // namespace heddle::assets::gltf
