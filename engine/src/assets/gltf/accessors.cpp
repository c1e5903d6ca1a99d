#include "assets/gltf/accessors.h"

#include <fmt/core.h>

#include <cmath>
#include <limits>

namespace heddle::assets::gltf {
namespace {

/// Where an accessor's elements, or its sparse indices or values, lie.
struct Layout {
    int view;
    std::size_t offset_bytes;
    std::size_t count;
    std::size_t lanes;
    int component_type;
    bool normalised;
};

template <class Out, class In>
void convert(const tinygltf::Model& model, const Layout& layout, int accessor, std::vector<Out>& out) {
    const std::string_view bytes = view_bytes(model, layout.view);
    const std::size_t element = layout.lanes * sizeof(In), declared = at(model.bufferViews, layout.view).byteStride;
    const std::size_t stride = declared != 0 ? declared : element;
    if (stride < element)
        throw Invalid(fmt::format("accessor {} has elements of {} bytes, {} apart", accessor, element, stride));
    const std::size_t needed = layout.count == 0 ? 0 : layout.offset_bytes + (layout.count - 1) * stride + element;
    if (needed > bytes.size()) {
        throw Invalid(fmt::format("accessor {} needs {} bytes for its count of {}, and its buffer view has {}",
                                  accessor, needed, layout.count, bytes.size()));
    }
    out.resize(layout.count * layout.lanes);
    for (std::size_t i = 0; i < layout.count; ++i) {
        for (std::size_t lane = 0; lane < layout.lanes; ++lane) {
            In value;
            std::memcpy(&value, bytes.data() + layout.offset_bytes + i * stride + lane * sizeof(In), sizeof(In));
            Out& result = out[i * layout.lanes + lane] = static_cast<Out>(value);
            if constexpr (std::is_floating_point_v<Out> && std::is_integral_v<In>) {
                if (layout.normalised)
                    result = std::max(result / static_cast<float>(std::numeric_limits<In>::max()), -1.0F);
            }
        }
    }
}

template <class Out>
std::vector<Out> read_layout(const tinygltf::Model& model, const Layout& layout, int accessor) {
    std::vector<Out> out;
    const int type = layout.component_type;
    if (type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE)
        convert<Out, std::uint8_t>(model, layout, accessor, out);
    else if (type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT)
        convert<Out, std::uint16_t>(model, layout, accessor, out);
    else if (type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT)
        convert<Out, std::uint32_t>(model, layout, accessor, out);
    else if constexpr (std::is_integral_v<Out>)
        throw Invalid(fmt::format("accessor {} must hold unsigned integers", accessor));
    else if (type == TINYGLTF_COMPONENT_TYPE_BYTE)
        convert<Out, std::int8_t>(model, layout, accessor, out);
    else if (type == TINYGLTF_COMPONENT_TYPE_SHORT)
        convert<Out, std::int16_t>(model, layout, accessor, out);
    else if (type == TINYGLTF_COMPONENT_TYPE_FLOAT)
        convert<Out, float>(model, layout, accessor, out);
    else
        throw Invalid(fmt::format("accessor {} has the unknown component type {}", accessor, type));
    return out;
}

template <class Out>
std::vector<Out> read(const tinygltf::Model& model, int index, std::size_t lanes) {
    const tinygltf::Accessor& accessor = at(model.accessors, index);
    const int held = tinygltf::GetNumComponentsInType(static_cast<std::uint32_t>(accessor.type));
    if (static_cast<std::size_t>(held) != lanes)
        throw Invalid(fmt::format("accessor {} has {} numbers an element, where {} belong", index, held, lanes));

    std::vector<Out> out;
    if (accessor.bufferView >= 0) {
        out = read_layout<Out>(model,
                               {accessor.bufferView, accessor.byteOffset, accessor.count, lanes, accessor.componentType,
                                accessor.normalized},
                               index);
    } else if (accessor.count > max_vertices) {
        throw Invalid(
            fmt::format("accessor {} has {} elements, and the limit is {}", index, accessor.count, max_vertices));
    }
    out.resize(accessor.count * lanes);
    if (!accessor.sparse.isSparse) return out;

    const auto& sparse = accessor.sparse;
    const auto size = [](int value) { return static_cast<std::size_t>(value); };
    const auto places = read_layout<unsigned>(model,
                                              {sparse.indices.bufferView, size(sparse.indices.byteOffset),
                                               size(sparse.count), 1, sparse.indices.componentType, false},
                                              index);
    const auto values = read_layout<Out>(model,
                                         {sparse.values.bufferView, size(sparse.values.byteOffset), size(sparse.count),
                                          lanes, accessor.componentType, accessor.normalized},
                                         index);
    for (std::size_t i = 0; i < places.size(); ++i) {
        if (places[i] >= accessor.count)
            throw Invalid(
                fmt::format("sparse accessor {} replaces element {} of {}", index, places[i], accessor.count));
        std::copy_n(&values[i * lanes], lanes, &out[places[i] * lanes]);
    }
    return out;
}

}  // namespace

std::string_view view_bytes(const tinygltf::Model& model, int view) {
    if (view < 0 || view >= std::ssize(model.bufferViews)) throw Invalid("a sparse accessor has no buffer view");
    const tinygltf::BufferView& window = at(model.bufferViews, view);
    const std::vector<unsigned char>& data = at(model.buffers, window.buffer).data;
    if (window.byteOffset + window.byteLength > data.size()) {
        throw Invalid(fmt::format("buffer view {} ends at byte {}, and its buffer has {}", view,
                                  window.byteOffset + window.byteLength, data.size()));
    }
    return {reinterpret_cast<const char*>(data.data()) + window.byteOffset, window.byteLength};
}

std::vector<float> read_floats(const tinygltf::Model& model, int accessor, std::size_t lanes) {
    std::vector<float> values = read<float>(model, accessor, lanes);
    for (const float value : values) {
        if (!std::isfinite(value)) throw Invalid(fmt::format("accessor {} holds NaN or infinity", accessor));
    }
    return values;
}

std::vector<unsigned> read_integers(const tinygltf::Model& model, int accessor, std::size_t lanes) {
    return read<unsigned>(model, accessor, lanes);
}

std::vector<float4> read_padded(const tinygltf::Model& model, int accessor, float w) {
    if (at(model.accessors, accessor).type != TINYGLTF_TYPE_VEC3) return read_vectors<float4>(model, accessor);
    std::vector<float4> padded;
    for (const float3& value : read_vectors<float3>(model, accessor)) padded.push_back(with_w(value, w));
    return padded;
}

}  // namespace heddle::assets::gltf
