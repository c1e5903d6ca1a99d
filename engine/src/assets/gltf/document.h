#pragma once

#include <map>

#include "assets/gltf/value.h"

namespace heddle::assets::gltf {

/// A .gltf or .glb file: its JSON and its buffers, which are read, checked and decompressed on first use.
class Document {
public:
    /// `bytes` must outlive it. Throws Invalid unless they are glTF 2.0 that requires no unknown extension.
    Document(std::string_view bytes, std::filesystem::path folder, ModelOptions options, ModelData& model,
             bool is_converted);
    ~Document();

    Value operator[](const std::string& member) const { return root_[member]; }
    /// The element of a top-level array that `reference` gives the index of.
    [[nodiscard]] Value follow(const Value& reference, const char* array) const;

    std::string_view view(const Value& reference);
    /// Returns an image's encoded bytes, from a file or a data URI.
    [[nodiscard]] std::string read_image(const std::string& uri) const;
    /// Tells `model` of every file that this names, whether or not it was read.
    void list_side_files(ModelData& model, const Progress& progress) const;
    /// Counts decoded bytes against a limit, since a small file can be a decompression bomb.
    void count_unpacked(std::size_t size_bytes);

    /// An accessor's elements as Draco decoded them, tightly packed. They override the accessor's own buffer view.
    struct Unpacked {
        std::string bytes;
        std::size_t count, component_type;
    };
    std::map<std::size_t, Unpacked> unpacked_accessors;

private:
    void check_header(ModelData& model) const;
    [[nodiscard]] std::string file_name(const std::string& uri) const;
    std::string_view slice_buffer(const Value& owner, std::size_t index);
    std::string_view buffer(std::size_t index);

    std::filesystem::path folder_;
    ModelOptions options_;
    std::unique_ptr<nlohmann::json> json_;
    Value root_;
    std::optional<std::string_view> binary_chunk_;
    std::map<std::size_t, std::string> buffers_, unpacked_views_;
    std::size_t unpacked_bytes_ = 0;
};

}  // namespace heddle::assets::gltf
