// A first pass reads the statements, since a face may come before its vertices. A second makes the meshes.
#include "assets/obj/obj.h"

#include <fmt/core.h>

#include <cmath>

#include "assets/geometry.h"
#include "assets/mend.h"
#include "assets/words.h"
#include "core/srgb.h"

namespace heddle::assets {
namespace {

constexpr unsigned none = ~0U;
/// Any further objects share one node, since each node costs a draw.
constexpr std::size_t max_objects = 4096;

struct Corner {
    unsigned position, uv, normal;
    bool operator==(const Corner&) const = default;
};

/// The faces, lines or points that one object has in one material.
struct Group {
    struct Key {
        unsigned node;
        std::string material;
        Topology topology;
        bool has_normals, is_smooth;
        auto operator<=>(const Key&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 misreads it
    };

    std::vector<Corner> corners;
    std::vector<unsigned> sizes;
};

class ObjReader {
public:
    ObjReader(std::filesystem::path folder, Progress& progress) : folder_(std::move(folder)), progress_(progress) {}

    ModelData read(std::string_view text) {
        std::string joined;
        for (const std::size_t size = text.size(); !text.empty();) {
            if (line_++ % 65536 == 0) progress_.report(size - text.size(), size, 0, 0.4F);
            const std::string_view line = take_line(text),
                                   statement = line.substr(0, line.starts_with('#') ? 0 : line.find(" #"));
            if (statement.ends_with('\\'))
                joined.append(statement, 0, statement.size() - 1) += ' ';
            else if (joined.empty())
                read_statement(Words(statement));
            else
                read_statement(Words(std::exchange(joined, {}).append(statement)));
        }
        if (raw_positions_.empty()) throw Invalid(not_a_model);
        positions_ = recentre(std::exchange(raw_positions_, {}), model_.origin);
        if (!colors_.empty()) colors_.resize(positions_.size(), {1, 1, 1, 1});
        if (groups_.empty()) add_cloud();
        last_vertex_.resize(groups_.empty() ? 0 : positions_.size(), none);
        for (auto& [key, group] : groups_) add_mesh(key, std::exchange(group, {}));
        images_.decode(model_, progress_);
        return std::move(model_);
    }

private:
    [[noreturn]] void refuse(const std::string& why) const { throw Invalid(fmt::format("line {} {}", line_, why)); }

    /// Returns how many numbers it read. Fewer than `min_count` is an error. So is NaN or infinity among the first
    /// `finite_count`, and the rest are left to be mended.
    std::size_t take_numbers(Words& words, std::array<double, 7>& numbers, std::size_t min_count,
                             std::size_t finite_count = 0) const {
        std::size_t count = 0;
        for (std::string_view word = words.next(); !word.empty() && word[0] != '#' && count < numbers.size();
             word = words.next()) {
            // Microsoft's C library writes NaN as 1.#QNAN or -1.#IND.
            const std::optional<double> number = core::contains(word, ".#") ? NAN : to_number<double>(word);
            const bool is_finite = number && std::abs(*number) < 1e18;
            if (!number || (count < finite_count && !is_finite))
                refuse(fmt::format("has '{}', which is not a finite number", word.substr(0, 40)));
            numbers[count++] = is_finite ? *number : NAN;
        }
        if (count < min_count) refuse(fmt::format("has {} numbers, where {} belong", count, min_count));
        return count;
    }

    void read_statement(Words words) {
        const std::string_view key = words.next();
        std::array<double, 7> n{};
        const auto vector = [&](std::size_t first) {
            return float3{static_cast<float>(n[first]), static_cast<float>(n[first + 1]),
                          static_cast<float>(n[first + 2])};
        };
        if (key == "v") {
            if (take_numbers(words, n, 3, 3) >= 6) add_color(vector(3));
            raw_positions_.push_back({n[0], n[1], n[2]});
            require_within(raw_positions_.size(), max_vertices, "vertices");
        } else if (key == "vt") {
            take_numbers(words, n, 1);
            uvs_.push_back({vector(0).x, 1 - vector(0).y});
        } else if (key == "vn") {
            take_numbers(words, n, 3);
            normals_.push_back(vector(0));
        } else if (key == "f" || key == "l" || key == "p") {
            read_element(words, key == "f" ? Topology::triangles : key == "l" ? Topology::lines : Topology::points);
        } else {
            read_setting(key, words);
        }
    }

    void add_color(Color encoded) {
        if (std::max({encoded.x, encoded.y, encoded.z}) > 1.001F) encoded /= 255.0F;
        colors_.resize(raw_positions_.size(), {1, 1, 1, 1});
        const auto decode = [](float value) { return std::isnan(value) ? value : core::from_srgb(value); };
        colors_.push_back({decode(encoded.x), decode(encoded.y), decode(encoded.z), 1});
    }

    void read_setting(std::string_view key, Words& words) {
        if (key == "usemtl") current_.material = words.rest();
        if (key == "s") current_.is_smooth = words.peek() != "off" && words.peek() != "0";
        if (key == "mtllib") read_mtl(words.rest(), folder_, materials_, images_, model_);
        if (key == "curv" || key == "surf") model_.warn("curves and free-form surfaces are left out");
        if (key == "o" || key == "g") object_ = words.rest();
        group_ = nullptr;
    }

    unsigned read_index(std::string_view& word, std::size_t defined, bool is_needed) const {
        const std::string_view part = word.substr(0, word.find('/'));
        word.remove_prefix(std::min(part.size() + 1, word.size()));
        if (part.empty() && !is_needed) return none;
        const long long given = to_number<long long>(part).value_or(0),
                        index = given < 0 ? static_cast<long long>(defined) + given : given - 1;
        if (index < 0 || index >= none)
            refuse(fmt::format("has the index '{}', where they count from 1, or back from -1 to -{}",
                               part.substr(0, 40), defined));
        return static_cast<unsigned>(index);
    }

    void read_element(Words& words, Topology topology) {
        corners_.clear();
        for (std::string_view word = words.next(); !word.empty() && word[0] != '#'; word = words.next()) {
            const unsigned position = read_index(word, raw_positions_.size(), true),
                           uv = read_index(word, uvs_.size(), false);
            corners_.push_back({position, uv, read_index(word, normals_.size(), false)});
        }
        if (corners_.size() < static_cast<unsigned>(topology))
            return model_.warn("a face or line with too few corners is left out");
        require_within(corner_count_ += corners_.size(), max_indices, "corners of faces");
        const bool has_normals = std::ranges::count(corners_, none, &Corner::normal) == 0;
        if (group_ == nullptr || topology != current_.topology || has_normals != current_.has_normals) {
            if (nodes_.size() >= max_objects && !nodes_.contains(object_)) {
                object_ = "(the rest)";
                model_.warn(
                    fmt::format("objects and groups after the first {} share the node {}", max_objects, object_));
            }
            const auto [node, is_new] = nodes_.try_emplace(object_, model_.nodes.size());
            if (is_new) model_.add_node(object_);
            current_ = {node->second, current_.material, topology, has_normals, current_.is_smooth};
            group_ = &groups_[current_];
        }
        group_->corners.insert(group_->corners.end(), corners_.begin(), corners_.end());
        group_->sizes.push_back(static_cast<unsigned>(corners_.size()));
    }

    void add_cloud() {
        Mesh cloud{.positions = std::move(positions_), .colors = std::move(colors_), .topology = Topology::points};
        if (normals_.size() == cloud.positions.size() && cloud.colors.empty()) cloud.normals = std::move(normals_);
        mend_attributes(cloud, model_);
        color_by_height(cloud);
        model_.placements.push_back({0, model_.add_node("points")});
        model_.primitives.push_back({std::move(cloud), {.double_sided = true}});
    }

    /// Vertex welding: reuses a vertex with the same three indices, if it is among the last few at that position.
    unsigned weld_vertex(Corner corner, bool has_normals, Mesh& mesh) {
        const auto check = [](unsigned index, std::size_t count, const char* what) {
            if (index != none && index >= count)
                throw Invalid(fmt::format("a face uses {} {}, and the file has {}", what, index + 1, count));
        };
        if (uvs_.empty()) corner.uv = none;
        if (!has_normals) corner.normal = none;
        check(corner.position, positions_.size(), "vertex");
        check(corner.uv, uvs_.size(), "texture coordinate");
        check(corner.normal, normals_.size(), "normal");
        unsigned known = last_vertex_[corner.position];
        for (int tries = 0; known != none && tries < 12; known = uses_[known].second, ++tries) {
            if (uses_[known].first == corner) return known;
        }
        uses_.emplace_back(corner, std::exchange(last_vertex_[corner.position], static_cast<unsigned>(uses_.size())));
        mesh.positions.push_back(positions_[corner.position]);
        if (!colors_.empty()) mesh.colors.push_back(colors_[corner.position]);
        if (!uvs_.empty()) mesh.uvs.push_back(corner.uv == none ? float2{} : uvs_[corner.uv]);
        if (has_normals) mesh.normals.push_back(normals_[corner.normal]);
        return last_vertex_[corner.position];
    }

    void add_mesh(const Group::Key& key, const Group& group) {
        Mesh mesh{.positions = {}, .topology = key.topology};
        const bool has_normals = key.has_normals && !normals_.empty();
        if (has_normals != key.has_normals)
            model_.warn("its faces name normals, but it has none, so they are worked out");
        std::vector<unsigned> polygon, order;
        auto corner = group.corners.begin();
        for (const unsigned size : group.sizes) {
            if (++elements_made_ % 65536 == 0)
                progress_.report(3 * elements_made_, std::max(corner_count_, 3 * elements_made_), 0.4F, 0.5F);
            polygon.clear();
            order.clear();
            for (unsigned i = 0; i < size; ++i) polygon.push_back(weld_vertex(*corner++, has_normals, mesh));
            if (key.topology == Topology::triangles) triangulate(polygon, mesh.positions, order);
            for (unsigned i = 0; key.topology == Topology::lines && i + 1 < size; ++i)
                order.insert(order.end(), {i, i + 1});
            for (unsigned i = 0; key.topology == Topology::points && i < size; ++i) order.push_back(i);
            for (const unsigned i : order) mesh.indices.push_back(polygon[i]);
        }
        for (const auto& use : std::exchange(uses_, {})) last_vertex_[use.first.position] = none;
        mend_attributes(mesh, model_);
        if (key.is_smooth && !has_normals && key.topology == Topology::triangles) mesh.normals = smooth_normals(mesh);

        const auto found = materials_.find(key.material);
        // A missing MTL has had its warning.
        if (found == materials_.end() && (!materials_.empty() || model_.warnings.empty()) && !key.material.empty())
            model_.warn("the material " + key.material.substr(0, 200) + " is not defined, and is plain grey");
        Material material = found != materials_.end() ? found->second : plain_material();
        if (found == materials_.end() && !mesh.colors.empty()) material.base_color = {1, 1, 1, 1};
        model_.placements.push_back({static_cast<unsigned>(model_.primitives.size()), key.node});
        Primitive& primitive =
            model_.primitives.emplace_back(Primitive{std::move(mesh), std::move(material), {}, {}, key.material});
        if (found != materials_.end())
            primitive.material_id = material_ids_.try_emplace(key.material, material_ids_.size()).first->second;
    }

    std::filesystem::path folder_;
    Progress& progress_;
    ModelData model_;
    ImageBatch images_;
    std::size_t line_ = 0, corner_count_ = 0, elements_made_ = 0;

    std::vector<Origin> raw_positions_;
    std::vector<float3> positions_, normals_;
    std::vector<float2> uvs_;
    std::vector<float4> colors_;
    std::map<std::string, Material> materials_;
    std::map<std::string, std::size_t> material_ids_;
    std::map<std::string, unsigned> nodes_;
    std::map<Group::Key, Group> groups_;

    std::string object_;
    Group::Key current_{};
    Group* group_ = nullptr;
    std::vector<Corner> corners_;
    std::vector<unsigned> last_vertex_;              ///< By position: its latest vertex in this mesh.
    std::vector<std::pair<Corner, unsigned>> uses_;  ///< By vertex: its corner, and the previous vertex there.
};

}  // namespace

ModelData read_obj(std::string_view text, const std::filesystem::path& folder, Progress& progress) {
    return ObjReader(folder, progress).read(text);
}

}  // namespace heddle::assets
