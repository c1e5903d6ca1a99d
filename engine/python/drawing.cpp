#include "drawing.h"

#include <cmath>
#include <tuple>

namespace heddle::python {
namespace {

void require_shape(bool holds, const Array& array, const std::string& name, const std::string& wanted) {
    if (!holds)
        throw py::value_error(name + " must have the shape " + wanted + ", and not " + array.shape_text() + '.');
}

/// A path's n points become its n - 1 segments, in the same memory.
void pair_up(Array& array) {
    array.shape[0] = std::max<std::ptrdiff_t>(array.shape[0] - 1, 0);
    array.shape.insert(array.shape.begin() + 1, 2);
    array.strides_bytes.insert(array.strides_bytes.begin(), std::ptrdiff_t{array.strides_bytes[0]});
}

/// With a map, the engine shows each vector's length, which nobody should get by accident.
void require_colors(const Array& array, const FieldLook& look) {
    if (look.map != ColorMap::automatic) return;
    if (look.low.is_given || look.high.is_given)
        throw py::value_error(
            "Colours take no `low` or `high`. Scale them to be from 0 to 1, or give a `map` to see their lengths.");
    if (array.is_boolean || (packed_type(array.type) > Number::float64 && array.type != Number::uint8))
        throw py::type_error("Colours must be uint8, or floats from 0 to 1. Convert them.");
}

/// The renderer's positions are floats, which would merge points that differ little and lie far from the origin.
void require_precision(const Array& array, const std::array<Range, 3>& box) {
    double extent = 0, farthest = 0;
    for (const auto& [low, high] : box) {
        extent = std::max(extent, high - low);
        farthest = std::max({farthest, -low, high});
    }
    if (packed_type(array.type) != Number::float32 && extent > 0 && farthest > 1e4 * extent)
        throw py::value_error(
            "The positions are too far from the origin, for their spread, to be drawn as 32-bit floats. Subtract their "
            "mean.");
}

Bounds to_bounds(const std::array<Range, 3>& box) {
    const auto corner = [&](double Range::*end) {
        return float3{static_cast<float>(box[0].*end), static_cast<float>(box[1].*end),
                      static_cast<float>(box[2].*end)};
    };
    return {corner(&Range::first), corner(&Range::second)};
}

bool is_alike(const Array& a, const Array& b) {
    return a.shape == b.shape && a.type == b.type && a.is_on_gpu == b.is_on_gpu && !a.owner == !b.owner;
}

}  // namespace

void Drawing::arrange(Source& data, Source& values, Source& faces) const {
    Array& array = data.array;
    const std::size_t rank = array.shape.size();
    const std::ptrdiff_t last = rank > 0 ? array.shape.back() : 1;
    const bool has_vectors = last == 2 || last == 3;
    const auto take = [&](bool holds, const char* wanted, bool last_is_lanes) {
        require_shape(holds, array, std::string("The array for ") + to_string(options_.kind), wanted);
        data.lanes = last_is_lanes ? static_cast<unsigned>(last) : 1;
    };
    const FieldKind kind = options_.kind;
    if (kind == FieldKind::image)
        take(rank == 2 || (rank == 3 && (last == 3 || last == 4)),
             "(height, width), or (height, width, 3 or 4) for colours", rank == 3);
    if (kind == FieldKind::image && rank == 3) require_colors(array, options_.look);
    if (kind >= FieldKind::slice && kind <= FieldKind::isosurface) take(rank == 3, "(nz, ny, nx)", false);
    if (kind == FieldKind::arrows || kind == FieldKind::streamlines)
        take((rank == 3 || rank == 4) && has_vectors, "(ny, nx, 2) or (nz, ny, nx, 3)", true);
    if (kind == FieldKind::points) take(rank == 2 && has_vectors, "(n, 3) or (n, 2)", true);
    if (kind == FieldKind::lines)
        take((rank == 2 || (rank == 3 && array.shape[1] == 2)) && has_vectors,
             "(n, 3) for a path, or (n, 2, 3) for segments", true);
    if (kind == FieldKind::mesh) take(rank == 2 && last == 3, "(n, 3)", true);
    if (kind == FieldKind::plot)
        take(rank < 2 || (rank == 2 && has_vectors), "(n,) or (n, 2 or 3), or be one number", rank == 2);

    if (values.array.owner) {
        if (!has_positions()) throw py::type_error("Only points, lines and meshes take `values`.");
        Array rows;
        rows.shape.assign(array.shape.begin(), array.shape.end() - 1);
        require_shape(values.array.shape == rows.shape, values.array, "`values`", rows.shape_text());
    }
    if (kind == FieldKind::lines && rank == 2) {
        pair_up(array);
        if (values.array.owner) pair_up(values.array);
    }
    if (!faces.array.owner != (kind != FieldKind::mesh))
        throw py::type_error("A mesh takes `faces`, and nothing else does.");
    if (kind != FieldKind::mesh) return;
    require_shape(faces.array.shape.size() == 2 && faces.array.shape[1] == 3, faces.array, "`faces`", "(m, 3)");
    if (faces.array.type < Number::int8 || faces.array.type > Number::uint64)
        throw py::type_error(std::string("`faces` must hold integers, and not ") + to_string(faces.array.type) + '.');
}

void Drawing::import(Objects given) {
    Source data, values, faces;
    data.array = Array(given.data, std::string("The array for ") + to_string(options_.kind), engine_, true);
    if (!given.values.is_none()) values.array = Array(given.values, "`values`", engine_, true);
    if (!given.faces.is_none()) faces.array = Array(given.faces, "`faces`", engine_, true);
    arrange(data, values, faces);
    for (const auto& [old, fresh] :
         {std::pair(&data_, &data), std::pair(&values_, &values), std::pair(&faces_, &faces)}) {
        is_made_ = is_made_ && is_alike(old->array, fresh->array);
        old->array = fresh->array;
        old->lanes = fresh->lanes;
    }
    // A field's `values` cannot be replaced.
    values_.needs_one_address =
        options_.kind == FieldKind::lines || (options_.kind == FieldKind::points && row_count() <= max_field_points);
    objects_ = std::move(given);
}

bool Drawing::is_on_gpu() const {
    return data_.array.is_on_gpu || values_.array.is_on_gpu || faces_.array.is_on_gpu;
}

void Drawing::prepare() {
    if (!is_made_) remove();
    if (row_count() == 0 || (options_.kind == FieldKind::mesh && faces_.array.count() == 0)) return;
    std::vector<Source*> sources{&data_, &values_, &faces_};
    std::erase_if(sources, [](const Source* source) { return source->array.first == nullptr; });
    for (Source* source : sources) source->reserve(engine_);

    const FieldLook& look = options_.look;
    std::array<Range, 3> box;
    engine_.compute([&](Frame& frame) {
        for (Source* source : sources) source->stage(frame, kernels_);
        if (!is_made_ && has_positions()) box = data_.bounds(frame, kernels_);
        if (!is_made_ && options_.kind == FieldKind::mesh) {
            const auto [least, greatest] = faces_.bounds(frame, kernels_)[0];
            if (least < 0 || greatest >= static_cast<double>(row_count()))
                throw py::value_error("`faces` must hold indices from 0 to " + std::to_string(row_count() - 1) + '.');
        }
        if (options_.kind != FieldKind::points || row_count() <= max_field_points || !has_values()) return;
        if (!look.low.is_given || !look.high.is_given) range_ = values_.bounds(frame, kernels_)[0];
        range_ = {look.low.is_given ? look.low.value : range_.first,
                  look.high.is_given ? look.high.value : range_.second};
    });
    if (!is_made_) make(box);
    if (field_) field_->set_data(mesh_ ? values_.numbers : data_.numbers);
    is_made_ = true;
}

void Drawing::make(const std::array<Range, 3>& box) {
    FieldOptions options = options_;
    FieldLook& look = options.look;
    options.data = data_.numbers;
    options.shape = {static_cast<int>(row_count())};
    if (options.kind <= FieldKind::streamlines) {
        std::vector<int> sizes(data_.array.shape.rbegin() + (data_.lanes > 1 ? 1 : 0), data_.array.shape.rend());
        sizes.resize(3);
        options.shape = {sizes[0], sizes[1], sizes[2]};
        const float3 half = to_float3(int3{sizes[0], sizes[1], sizes[2]}) *
                            (look.size / 2 / static_cast<float>(std::ranges::max(sizes)));
        bounds = {look.center - half, look.center + half};
    } else {
        require_precision(data_.array, box);
        bounds = to_bounds(box);
    }
    // By default, points are about a sixth of the distance between them.
    const float diagonal = length(bounds.high - bounds.low);
    if (look.point_size == 0)
        look.point_size = (diagonal > 0 && diagonal < 1e30F ? diagonal : 1) *
                          std::min(0.1F / std::cbrt(static_cast<float>(row_count())), 0.02F);

    if (options.kind == FieldKind::points && row_count() > max_field_points) {
        points_ = engine_.add_points({row_count(),
                                      {.style = PointStyle::sphere,
                                       .colors = has_values() ? color_map(look.map) : std::vector{look.color},
                                       .sizes = {look.point_size},
                                       .casts_shadow = false}});
        return;
    }
    if (options.kind == FieldKind::mesh) {
        normals_ = engine_.make_buffer<float3>(row_count(), "normals of " + options.name);
        options.mesh = mesh_ = engine_.add_mesh({row_count(), faces_.array.count() / 3, false, {look.color}});
        if (!has_values()) return;
    }
    if (has_values()) (mesh_ ? options.data : options.values) = values_.numbers;
    field_ = engine_.add_field(options);
}

void Drawing::measure() {
    if (!is_made_ || !has_positions() || row_count() == 0) return;
    engine_.compute([&](Frame& frame) { bounds = to_bounds(data_.bounds(frame, kernels_)); });
}

void Drawing::write(Frame& frame) {
    if (points_)
        frame.show(*points_, {.position = data_.numbers,
                              .value = has_values() ? values_.numbers : Numbers{},
                              .low = range_.first,
                              .high = range_.second});
    if (!mesh_) return;
    frame.clear(normals_);
    frame.launch(kernels_.copy_faces, mesh_->triangles().size(), data_.view, faces_.view,
                 frame.span(mesh_->triangles()), frame.span(normals_));
    frame.launch(kernels_.copy_vertices, normals_.size(), data_.view, frame.const_span(normals_),
                 frame.span(mesh_->vertices()));
}

void Drawing::remove() {
    if (field_) engine_.remove(*std::exchange(field_, std::nullopt));
    if (points_) engine_.remove(*std::exchange(points_, std::nullopt));
    if (mesh_) engine_.remove(*std::exchange(mesh_, std::nullopt));
    bounds = {};
}

}  // namespace heddle::python
