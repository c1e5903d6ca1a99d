// What every loader produces: a format-neutral model, in which every index is in range and every number is finite.
#pragma once

#include <heddle/model.h>
#include <heddle/printable.h>

#include <algorithm>
#include <atomic>
#include <optional>
#include <set>
#include <stdexcept>
#include <utility>

#include "kernels/animation/animate_args.h"

namespace heddle::assets {

/// Thrown inside a loader, with only the cause. The loader's entry point adds the file's name.
struct Invalid : std::runtime_error {
    /// A zero byte in a name would otherwise end the message.
    explicit Invalid(std::string_view cause) : std::runtime_error(printable(cause)) {}
};

// The first three keep each of a model's arrays within one GL buffer.
inline constexpr std::size_t max_vertices = 80'000'000, max_indices = 500'000'000, max_placements = 16'000'000;
inline constexpr std::size_t max_placed_indices = 6'000'000'000;

/// Throws Invalid if `count` is past `limit`.
void require_within(std::size_t count, std::size_t limit, const char* what);

/// How far a load has come. Another thread may read it, and cancel.
struct Progress {
    /// Reports `done` of `total` for a stage that covers `from` to `to` of the load. Throws Invalid once cancelled.
    void report(std::size_t done, std::size_t total, float from = 0, float to = 0.5F) {
        stop_if_cancelled();
        share = from + (to - from) * static_cast<float>(done) / static_cast<float>(std::max<std::size_t>(total, 1));
    }

    void stop_if_cancelled() const {
        if (cancelled) throw Invalid("it was cancelled");
    }

    std::atomic<float> share = 0;
    std::atomic<bool> cancelled = false;
};

/// A vertex's skin weights, strongest first. They sum to 1, and an unused slot repeats the first joint.
struct Influences {
    std::array<unsigned short, 8> joints;
    std::array<float, 8> weights;
};

/// How one morph target (blend shape) moves one vertex.
struct MorphDelta {
    unsigned vertex, target;
    float3 position, normal, tangent;
};

struct Primitive {
    Mesh mesh;
    Material material;
    std::vector<Influences> influences = {};  ///< Joint numbers refer to the skin of each placement.
    std::vector<MorphDelta> deltas = {};      ///< Sparse, and sorted by vertex.
    std::string material_name = {};
    /// Primitives with the same id have the same material. Without one, a primitive's material is its own.
    std::optional<std::size_t> material_id = {};
};

/// One use of a primitive by a node of the scene graph.
struct Placement {
    unsigned primitive = 0;
    unsigned node = 0;
    int skin = -1;
    unsigned first_weight = 0;                        ///< The first of its morph weights.
    unsigned first_instance = 0, instance_count = 0;  ///< With none, it is placed once.
};

struct Skin {
    std::vector<unsigned> nodes;
    std::vector<Transform> inverse_binds;
};

/// Morph weights are animated four at a time.
enum class Property : unsigned { translation, rotation, scale, weights };

struct Channel {
    unsigned target = 0;  ///< A node, or one of ModelData's `weights`.
    Property property = Property::translation;
    kernels::Interpolation interpolation = kernels::Interpolation::linear;
    std::vector<float> times;
    std::vector<float4> values;
};

struct Clip {
    std::string name;
    float duration_seconds = 0;
    std::vector<Channel> channels;
};

struct ModelData {
    /// Adds a root node that is not animated. Returns its index.
    unsigned add_node(const std::string& name, const Transform& transform = identity_transform());
    /// Ignores duplicates, and keeps at most a hundred warnings.
    void warn(const std::string& warning);

    std::vector<Primitive> primitives;
    std::vector<Placement> placements;
    std::vector<Transform> instances;  ///< Each is applied before its placement's node.
    std::vector<kernels::Node> nodes;  ///< With no cycles.
    std::vector<std::string> node_names;
    std::vector<float4> weights;  ///< At rest.
    std::vector<Skin> skins;
    std::vector<Clip> clips;
    std::vector<std::pair<unsigned, Attached<Camera>>> cameras;  ///< With their nodes.
    std::vector<std::pair<unsigned, Attached<Light>>> lights;
    Origin origin{};
    std::vector<std::string> warnings;
    std::set<std::filesystem::path> side_files;
    std::vector<std::string> variants;
};

/// A topological order of the nodes: each comes after its parent.
std::vector<std::size_t> parents_first(const std::vector<kernels::Node>& nodes);

/// Throws Invalid unless the indices are in range, and make whole primitives.
void validate_indices(const Mesh& mesh);
/// Throws Invalid unless the arrays agree in size, the indices are in range and the numbers are finite.
void validate(const Mesh& mesh);

/// Throws Invalid for a bad mesh, transform or texture.
ModelData from_parts(const std::vector<Part>& parts);

}  // namespace heddle::assets
