#include "assets/gltf/document.h"

#include <fmt/core.h>

#include <cstring>

#include "assets/gltf/json_checks.h"
#include "core/os/files.h"
#include "core/text.h"

namespace heddle::assets::gltf {
namespace {

std::size_t word_at(std::string_view bytes, std::size_t offset) {
    std::uint32_t word = 0;
    std::memcpy(&word, bytes.data() + offset, sizeof(word));
    return word;
}

/// Checks a .glb's chunks against its size, and returns the JSON one.
std::string_view json_chunk(std::string_view bytes) {
    const auto need = [&](std::size_t size) {
        if (size > bytes.size())
            throw Invalid(fmt::format("it is cut short: it has {} of {} bytes", bytes.size(), size));
    };
    need(20);
    if (word_at(bytes, 4) != 2)
        throw Invalid(fmt::format("it is version {} of the .glb format, and Heddle reads 2", word_at(bytes, 4)));
    need(word_at(bytes, 8));
    const std::size_t json_end = 20 + word_at(bytes, 12);
    need(json_end);
    if (json_end + 8 <= bytes.size()) need(json_end + 8 + word_at(bytes, json_end));
    return bytes.substr(20, json_end - 20);
}

/// tinygltf also tries the working directory, so it is given no folder and these join the right one.
tinygltf::FsCallbacks files_in(const std::filesystem::path& folder) {
    return {[](const std::string& name, void* base) {
                std::error_code ignored;
                return std::filesystem::is_regular_file(*static_cast<const os::Path*>(base) / name, ignored);
            },
            [](const std::string& name, void* /*base*/) { return name; },
            [](std::vector<unsigned char>* out, std::string* /*error*/, const std::string& name, void* base) {
                const auto bytes = os::try_read_file(*static_cast<const os::Path*>(base) / name);
                if (bytes) out->assign(bytes->begin(), bytes->end());
                return bytes.has_value();
            },
            nullptr, const_cast<os::Path*>(&folder)};
}

/// An image in a buffer view is read later, once the view has been checked.
bool keep_encoded(tinygltf::Image* image, int /*index*/, std::string* /*error*/, std::string* /*warning*/,
                  int /*width*/, int /*height*/, const unsigned char* bytes, int size, void* /*user*/) {
    if (image->bufferView < 0) image->image.assign(bytes, bytes + size);
    return true;
}

}  // namespace

tinygltf::Model parse(std::string_view bytes, const std::filesystem::path& folder, std::vector<std::string>& warnings) {
    const bool binary = bytes.starts_with("glTF");
    const std::string text = binary ? std::string(json_chunk(bytes)) : core::normalise_text(bytes);
    if (!binary && !core::trim(text).starts_with('{')) throw Invalid("it is not a .glb or .gltf file");
    check_json(text, warnings);

    tinygltf::TinyGLTF loader;
    loader.SetFsCallbacks(files_in(folder));
    loader.SetImageLoader(keep_encoded, nullptr);
    tinygltf::Model model;
    std::string error, ignored;
    const bool loaded = binary ? loader.LoadBinaryFromMemory(&model, &error, &ignored,
                                                             reinterpret_cast<const unsigned char*>(bytes.data()),
                                                             static_cast<unsigned>(bytes.size()))
                               : loader.LoadASCIIFromString(&model, &error, &ignored, text.data(),
                                                            static_cast<unsigned>(text.size()), "");
    // tinygltf drops some broken objects, says so, and still reports success.
    const bool dropped = core::contains(error, "property is missing in Primitive");
    if (!loaded || dropped) {
        std::string_view cause = core::trim(error);
        cause = cause.substr(0, std::min<std::size_t>(cause.find('\n'), 300));
        if (cause.ends_with('.')) cause.remove_suffix(1);
        throw Invalid(cause.empty() ? "its structure is not glTF's" : std::string(cause));
    }
    return model;
}

}  // namespace heddle::assets::gltf
