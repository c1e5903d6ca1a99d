// A Model is plain data, in metres and seconds, for any thread. Its geometry lasts until it is removed.
#pragma once

#include <heddle/camera.h>
#include <heddle/lighting.h>
#include <heddle/mesh.h>

#include <concepts>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace heddle {

namespace detail {
struct ModelState;
struct ModelLoadState;
}  // namespace detail

struct ClipInfo {
    std::string name;
    float duration_seconds = 0;
    Bounds bounds{};  ///< Approximate bounds of the model while this clip plays.
};

struct NodeInfo {
    std::string name;
    int parent = -1;
    float3 position{};  ///< At rest, in the model's coordinates.
    Transform rest{};   ///< From the node's coordinates to the model's, at rest.
    bool has_mesh = false, is_joint = false;
};

/// A camera or a light that a file puts on one of its nodes. Nothing uses it unless the program does.
template <class T>
struct Attached {
    std::string name;
    T value;           ///< In the node's coordinates.
    Transform rest{};  ///< From the node's coordinates to the model's, at rest.
    int joint = -1;    ///< If a clip moves the node, the one of `Instances::joints` to use for `rest`.
    /// If a clip moves the node: where it is at that time of that clip, worked out on the host with no wait for a
    /// frame.
    std::function<Transform(int clip, float seconds)> path = {};
};

/// Describes geometry, materials and any skeleton that are on the GPU. `Engine::add_instances` puts it in the scene.
struct Model {
    Bounds bounds{};  ///< Of the rest pose.
    /// The offset that was subtracted from the positions. It is zero unless they were so large that floats would
    /// jitter.
    Origin origin{};
    std::size_t vertex_count = 0;
    std::size_t triangle_count = 0;
    std::size_t joint_count = 0;  ///< Zero if it has no skin, clip or morph target.
    /// The approximate geometric error of each level of detail (LOD), finest first, in the model's units.
    std::vector<float> level_errors;
    std::vector<ClipInfo> clips;
    std::vector<NodeInfo> nodes;
    std::vector<Attached<Camera>> cameras;
    std::vector<Attached<Light>> lights;  ///< In the file's units: candela, or lux if directional.
    std::vector<std::string> warnings;    ///< They are logged too.
    std::weak_ptr<detail::ModelState> state;
    /// The buffers, images and MTL files that its file names, even those that are unused or missing.
    std::vector<std::filesystem::path> side_files = {};
    std::vector<std::string> material_names = {};  ///< One for each of its materials. A name may be empty.
    Bounds core_bounds = {};  ///< `bounds`, without the far outliers of a point cloud. Point the camera at these.
    std::vector<std::string> variants =
        {};  ///< The file's sets of materials (KHR_materials_variants). See ModelOptions.
};

/// Names one of a model's nodes or materials, or gives its index in `Model::nodes` or `Model::material_names`.
struct NameOrIndex {
    template <std::integral Index>
    NameOrIndex(Index given) : index(static_cast<std::size_t>(given)) {}
    NameOrIndex(std::convertible_to<std::string_view> auto const& given) : name(std::string_view(given)) {}

    std::string name;
    std::optional<std::size_t> index;
};

struct ModelOptions {
    /// A glTF's buffers must be in or below the model's folder, or one of these, once links are followed.
    std::vector<std::filesystem::path> allowed_folders = {};
    /// More files, whose clips are added to the model's. Their nodes are matched by name. Mixamo gives a file for each
    /// clip.
    std::vector<std::filesystem::path> clip_files = {};
    std::string variant =
        {};  ///< The name or the index of one of `Model::variants`, whose materials replace the usual ones.
    /// Lets `Engine::load_model` return a large static model before its LODs and meshlets are built. They join it in a
    /// later frame, so pictures depend on timing, and `Model::level_errors` may have only the first.
    bool shows_early = false;
};

/// These read a model's file into plain data, with no engine. Skinned and morphed meshes come in their rest
/// pose.
HEDDLE_API std::vector<Part> load_parts(const std::filesystem::path& path, const ModelOptions& options = {});
/// Joins the parts into one mesh, in the model's coordinates. If any are triangles, it leaves out lines and points.
HEDDLE_API Mesh load_mesh(const std::filesystem::path& path, const ModelOptions& options = {});

/// Loads and validates a model on a background thread, with no engine. `Engine::load_model` takes the result.
/// Destroying it cancels the load, unless an engine is showing the model early.
class HEDDLE_API ModelLoad {
public:
    explicit ModelLoad(const std::filesystem::path& path, const ModelOptions& options = {});
    ~ModelLoad();
    ModelLoad(const ModelLoad&) = delete;
    ModelLoad& operator=(const ModelLoad&) = delete;

    [[nodiscard]] const std::filesystem::path& path() const;
    /// From 0 to 1.
    [[nodiscard]] float progress() const;
    /// Whether the load has finished or failed.
    [[nodiscard]] bool is_over() const;
    /// Whether `Engine::load_model` would not wait. That is `is_over`, or sooner with `ModelOptions::shows_early`.
    [[nodiscard]] bool can_be_shown() const;
    /// Waits for the load. If it failed, throws an error that names the file and the cause.
    void wait() const;

    [[nodiscard]] const std::shared_ptr<detail::ModelLoadState>& state() const { return state_; }

private:
    std::shared_ptr<detail::ModelLoadState> state_;
};

}  // namespace heddle
