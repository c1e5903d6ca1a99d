#include "assets/ply/ply.h"

#include <fmt/core.h>

#include "assets/bake/pieces.h"
#include "assets/obj/obj.h"
#include "assets/ply/packed_splats.h"

namespace heddle::assets {
namespace {

using ply::Colors, ply::Element, ply::PropertyGroup;
using Row = ply::File::Row;

constexpr std::size_t piece_rows = 65536;

class PlyReader {
public:
    PlyReader(std::string_view bytes, Progress& progress) : file_(bytes), size_(bytes.size()), progress_(progress) {}

    ModelData read(const std::filesystem::path& folder) {
        for (const Element& element : file_.elements) {
            if (element.name == "chunk")
                for_each_row(element, [&](const Row& row) { splats_.add_chunk(element, row); });
            else if (element.name == "vertex")
                read_vertices(element);
            else if (element.name == "face" || element.name == "tristrips")
                read_faces(element);
            else if (element.name == "edge")
                read_edges(element);
            else
                for_each_row(element, [](const Row& /*row*/) {});
        }
        file_.finish();
        if (sizes_.empty() && edges_.empty()) drop_missing_points();
        mesh_.positions = recentre(std::exchange(raw_positions_, {}), model_.origin);
        for (const unsigned index : sizes_.empty() ? edges_ : corners_) {
            if (index >= mesh_.positions.size())
                throw Invalid(
                    fmt::format("a face or edge uses vertex {}, and the file has {}", index, mesh_.positions.size()));
        }
        const unsigned node = model_.add_node(sizes_.empty() ? "points" : "mesh");
        const bool is_split = file_.textures.size() > 1 && !sizes_.empty() && face_textures_.size() == sizes_.size() &&
                              corner_uvs_.size() == corners_.size();
        if (is_split) {
            for (unsigned texture = 0; texture < file_.textures.size(); ++texture)
                add(node, make_triangles(texture), folder, texture);
        } else {
            add(node, sizes_.empty() ? make_cloud() : make_triangles(std::nullopt), folder, 0);
        }
        for (const std::string& name : file_.textures) list_side_file(model_, folder, name);
        Progress unreported;
        images_.decode(model_, unreported);
        return std::move(model_);
    }

private:
    template <class Visit>
    void for_each_row(const Element& element, const Visit& visit) {
        for (std::size_t i = 0; i < element.count && !element.properties.empty(); ++i) {
            if (i % 65536 == 0) progress_.report(size_ - file_.bytes_left(), size_);
            visit(file_.read_row(element));
        }
    }

    /// Calls `visit` with each row's index and the row, on all cores. `pieces` are from File::split.
    template <class Visit>
    void for_each_row_of(std::vector<ply::File>& pieces, const Element& element, const Visit& visit) {
        parallel_for(pieces.size(), progress_, [&](std::size_t piece) {
            ply::File own = std::move(pieces[piece]);  // Neighbours in the list would share a cache line.
            for (std::size_t i = piece * piece_rows; i < std::min((piece + 1) * piece_rows, element.count); ++i)
                visit(i, own.read_row(element));
        });
        progress_.report(size_ - file_.bytes_left(), size_);
    }

    static unsigned to_index(double number) {
        if (!(number >= 0 && number < 4e9) || number != static_cast<unsigned>(number))
            throw Invalid(fmt::format("a face or edge uses vertex {}", number));
        return static_cast<unsigned>(number);
    }

    void read_vertices(const Element& element) {
        require_within(element.count, max_vertices, "vertices");
        const PropertyGroup place(element, {{"x"}, {"y"}, {"z"}}),
            normal(element, {{"nx", "normal_x"}, {"ny", "normal_y"}, {"nz", "normal_z"}}),
            uv(element, {{"s", "u", "texture_u"}, {"t", "v", "texture_v"}});
        if (!raw_positions_.empty()) throw Invalid("it has two elements of vertices");
        if (!place) return read_packed_splats(element);
        Colors colors(element);
        core::resize_large(raw_positions_, element.count);
        core::resize_large(mesh_.normals, normal ? element.count : 0);
        core::resize_large(mesh_.uvs, uv ? element.count : 0);
        const auto take = [&](std::size_t i, const Row& row) {
            raw_positions_[i] = place.doubles(row);
            if (normal) mesh_.normals[i] = normal.floats(row);
            if (uv) mesh_.uvs[i] = {uv.floats(row).x, 1 - uv.floats(row).y};
            colors.set(i, row);
        };
        std::size_t next = 0;
        if (std::vector<ply::File> pieces = file_.split(element, piece_rows); !pieces.empty())
            for_each_row_of(pieces, element, take);
        else
            for_each_row(element, [&](const Row& row) { take(next++, row); });
        mesh_.colors = colors.take();
        if (std::ranges::all_of(mesh_.normals, [](float3 n) { return dot(n, n) == 0; })) mesh_.normals = {};
    }

    void read_packed_splats(const Element& element) {
        const std::optional<std::size_t> place = element.find({"packed_position"}),
                                         color = element.find({"packed_color"});
        if (!place) throw Invalid("its vertices have no x, y and z");
        for_each_row(element, [&](const Row& row) {
            const std::size_t splat = raw_positions_.size();
            raw_positions_.push_back(splats_.position(splat, row.numbers[*place]));
            if (color) mesh_.colors.push_back(splats_.color(splat, row.numbers[*color]));
        });
    }

    /// Converts triangle strips to triangles. An index of -1 is a primitive restart.
    void add_strips(const std::vector<double>& list) {
        for (std::size_t i = 0, start = 0; i < list.size(); ++i) {
            if (list[i] == -1) start = i + 1;
            if (i < start + 2) continue;
            const std::size_t odd = (i - start) % 2;
            corners_.insert(corners_.end(),
                            {to_index(list[i - 2 + odd]), to_index(list[i - 1 - odd]), to_index(list[i])});
            sizes_.push_back(3);
        }
    }

    /// For faces that have one number of corners, and nothing else that is used.
    void read_plain_faces(std::vector<ply::File>& pieces, const Element& element, std::size_t indices) {
        const std::size_t each = ply::File(pieces[0]).read_row(element).lists[indices].size();
        require_within(element.count * each, max_indices, "corners of faces");
        core::resize_large(corners_, element.count * each);
        core::reserve_large(sizes_, element.count);
        sizes_.assign(element.count, static_cast<unsigned>(each));
        for_each_row_of(pieces, element, [&](std::size_t i, const Row& row) {
            for (std::size_t k = 0; k < each; ++k) corners_[i * each + k] = to_index(row.lists[indices][k]);
        });
    }

    void read_faces(const Element& element) {
        const std::optional<std::size_t> indices = element.find({"vertex_indices", "vertex_index"}),
                                         uvs = element.find({"texcoord"}), texture = element.find({"texnumber"});
        if (element.count > 0 && !(indices && element.properties[*indices].count_type))
            throw Invalid("its faces have no list of vertex_indices");
        Colors colors(element);
        if (element.name == "face" && sizes_.empty() && !uvs && !colors && file_.textures.size() <= 1) {
            if (std::vector<ply::File> pieces = file_.split(element, piece_rows); !pieces.empty())
                return read_plain_faces(pieces, element, *indices);
        }
        std::size_t next = 0;
        sizes_.reserve(std::min(element.count, file_.bytes_left() / 4));
        corners_.reserve(std::min<std::size_t>(3 * sizes_.capacity(), max_indices));
        for_each_row(element, [&](const Row& row) {
            const std::vector<double>& list = row.lists[*indices];
            require_within(corners_.size() + list.size(), max_indices, "corners of faces");
            if (element.name == "tristrips") return add_strips(list);
            for (std::size_t i = 0; i < list.size(); ++i) {
                corners_.push_back(to_index(list[i]));
                const auto lane = [&](std::size_t k) {
                    return 2 * i + k < row.lists[*uvs].size()
                               ? static_cast<float>(clamp(row.lists[*uvs][2 * i + k], -1e9, 1e9))
                               : 0;
                };
                if (uvs) corner_uvs_.push_back({lane(0), 1 - lane(1)});
            }
            sizes_.push_back(static_cast<unsigned>(list.size()));
            const double number = texture ? row.numbers[*texture] : 0;
            if (file_.textures.size() > 1)
                face_textures_.push_back(number >= 0 && number < static_cast<double>(file_.textures.size())
                                             ? static_cast<unsigned>(number)
                                             : 0);
            colors.set(next++, row);
        });
        if (element.name == "face") face_colors_ = colors.take();
    }

    void read_edges(const Element& element) {
        const PropertyGroup ends(element, {{"vertex1"}, {"vertex2"}});
        for_each_row(element, [&](const Row& row) {
            if (ends) edges_.insert(edges_.end(), {to_index(ends.doubles(row)[0]), to_index(ends.doubles(row)[1])});
        });
    }

    /// A depth camera writes NaN for each pixel that saw nothing.
    void drop_missing_points() {
        const auto is_missing = [&](std::size_t i) {
            return !std::isfinite(raw_positions_[i][0] + raw_positions_[i][1] + raw_positions_[i][2]);
        };
        const auto drop_from = [&](auto& values) {
            std::size_t kept = 0;
            for (std::size_t i = 0; i < values.size(); ++i) {
                if (!is_missing(i)) values[kept++] = values[i];
            }
            values.resize(kept);
        };
        const std::size_t count = raw_positions_.size();
        drop_from(mesh_.normals);
        drop_from(mesh_.colors);
        drop_from(mesh_.uvs);
        drop_from(raw_positions_);
        if (raw_positions_.empty() && count > 0) throw Invalid("every one of its points is NaN or infinite");
        if (raw_positions_.size() < count)
            model_.warn(
                fmt::format("{} of its points are NaN or infinite, and are left out", count - raw_positions_.size()));
    }

    Mesh make_cloud() {
        mesh_.topology = edges_.empty() ? Topology::points : Topology::lines;
        mesh_.indices = std::move(edges_);
        return std::move(mesh_);
    }

    /// Triangulates all faces, or only those with that texture.
    Mesh make_triangles(std::optional<unsigned> texture) {
        const bool has_uvs = corner_uvs_.size() == corners_.size(),
                   has_colors = face_colors_.size() == sizes_.size() && mesh_.colors.empty();
        if (has_uvs || has_colors)
            require_within(corners_.size(), max_vertices, "corners with their own colour or texture coordinates");
        if (!texture && !has_uvs && !has_colors && std::ranges::count(sizes_, 3U) == std::ssize(sizes_)) {
            mesh_.indices = std::move(corners_);
            return std::move(mesh_);
        }
        Mesh own;  // With a vertex for each corner, if faces have colours or corners have texture coordinates.
        std::vector<unsigned> order;
        own.indices.reserve(texture ? 0 : corners_.size());
        for (std::size_t face = 0, first = 0; face < sizes_.size(); first += sizes_[face++]) {
            if (face % 65536 == 0) progress_.report(face, sizes_.size(), 0.5F, 0.55F);
            if (texture && face_textures_[face] != *texture) continue;
            const std::span<const unsigned> polygon = std::span(corners_).subspan(first, sizes_[face]);
            order.clear();
            triangulate(polygon, mesh_.positions, order);
            for (const unsigned i : order)
                own.indices.push_back(has_uvs || has_colors ? static_cast<unsigned>(own.positions.size() + i)
                                                            : polygon[i]);
            for (std::size_t i = 0; (has_uvs || has_colors) && i < polygon.size(); ++i) {
                own.positions.push_back(mesh_.positions[polygon[i]]);
                if (!mesh_.normals.empty()) own.normals.push_back(mesh_.normals[polygon[i]]);
                if (has_uvs || !mesh_.uvs.empty())
                    own.uvs.push_back(has_uvs ? corner_uvs_[first + i] : mesh_.uvs[polygon[i]]);
                if (has_colors || !mesh_.colors.empty())
                    own.colors.push_back(has_colors ? face_colors_[face] : mesh_.colors[polygon[i]]);
            }
        }
        if (own.indices.empty()) return texture ? Mesh() : throw Invalid("none of its faces has three corners");
        if (has_uvs || has_colors) return own;
        mesh_.indices = std::move(own.indices);
        return std::move(mesh_);
    }

    void add(unsigned node, Mesh mesh, const std::filesystem::path& folder, unsigned texture) {
        Material material = plain_material();
        if (mesh.topology != Topology::triangles) {
            // A scan's colours already have the light in them.
            material.unlit = !mesh.colors.empty();
            color_by_height(mesh);
        }
        const bool has_texture = texture < file_.textures.size() && !mesh.uvs.empty();
        if (has_texture || !mesh.colors.empty()) material.base_color = {1, 1, 1, 1};
        if (has_texture) {
            const std::string& name = file_.textures[texture];
            material.base_color_texture.image =
                images_.add(name, ImageBatch::Use::color, [&] { return read_image_file(folder, name); });
        }
        model_.placements.push_back({static_cast<unsigned>(model_.primitives.size()), node});
        model_.primitives.push_back({std::move(mesh), std::move(material)});
    }

    ply::File file_;
    std::size_t size_;
    Progress& progress_;
    ModelData model_;
    Mesh mesh_;
    std::vector<Origin> raw_positions_;
    ply::PackedSplats splats_;
    ImageBatch images_;
    std::vector<unsigned> corners_, sizes_, edges_, face_textures_;
    std::vector<float2> corner_uvs_;
    std::vector<float4> face_colors_;
};

}  // namespace

ModelData read_ply(std::string_view bytes, const std::filesystem::path& folder, Progress& progress) {
    return PlyReader(bytes, progress).read(folder);
}

}  // namespace heddle::assets
