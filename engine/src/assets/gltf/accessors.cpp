#include "assets/gltf/accessors.h"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "core/fields.h"

namespace heddle::assets::gltf {
namespace {

/// Where an accessor's elements, or its sparse indices or values, lie.
struct Source {
    std::string_view bytes;
    std::size_t offset_bytes, stride_bytes;  ///< A stride of zero is tight.
    std::size_t count, lanes;
    Value component_type;
    bool normalised = false;
    std::optional<std::size_t> unpacked_type = {};
};

Source source_in(Document& document, const Value& owner, std::size_t count, std::size_t lanes, const Value& type,
                 bool normalised) {
    const std::string_view bytes = document.view(owner["bufferView"]);
    const Value view = document.follow(owner["bufferView"], "bufferViews");
    return {bytes, owner["byteOffset"].whole(0), view["byteStride"].whole(0), count, lanes, type, normalised};
}

/// Converts each component to Out, and returns them grouped as V. It allocates only after checking the bounds.
template <class Out, class V>
std::vector<V> read_all(Document& document, const Source& source, std::size_t accessor) {
    std::vector<V> values;
    const auto as = [&](auto zero) {
        using In = decltype(zero);
        if (std::is_integral_v<Out> && !std::is_unsigned_v<In>)
            throw Invalid(fmt::format("accessor {} must hold unsigned integers", accessor));
        const std::size_t element = source.lanes * sizeof(In),
                          stride = source.stride_bytes != 0 ? source.stride_bytes : element;
        if (stride < element || stride > 65536)
            throw Invalid(fmt::format("accessor {} has elements of {} bytes, {} apart", accessor, element, stride));
        const std::size_t needed = source.count == 0 ? 0 : source.offset_bytes + (source.count - 1) * stride + element;
        if (needed > source.bytes.size())
            throw Invalid(fmt::format("accessor {} needs {} bytes for its count of {}, and its buffer view has {}",
                                      accessor, needed, source.count, source.bytes.size()));
        document.count_unpacked(source.count * source.lanes * sizeof(Out));
        values.resize(source.count * source.lanes * sizeof(Out) / sizeof(V));
        auto* out = reinterpret_cast<char*>(values.data());
        for (std::size_t i = 0; i < source.count; ++i) {
            for (std::size_t lane = 0; lane < source.lanes; ++lane, out += sizeof(Out)) {
                auto value = static_cast<Out>(
                    +core::load<In>(&source.bytes[source.offset_bytes + i * stride + lane * sizeof(In)]));
                if constexpr (std::is_floating_point_v<Out>) {
                    if (std::is_integral_v<In> && source.normalised)
                        value = std::max(value / static_cast<float>(std::numeric_limits<In>::max()), -1.0F);
                }
                std::memcpy(out, &value, sizeof(Out));
            }
        }
    };
    with_component(source.component_type, as, source.unpacked_type);
    return values;
}

template <class Out, class V>
std::vector<V> read(Document& document, const Value& reference, std::size_t lanes) {
    const Value accessor = document.follow(reference, "accessors"), type = accessor["componentType"],
                sparse = accessor["sparse"];
    const std::size_t index = reference.whole(), count = accessor["count"].whole(),
                      each = lanes * sizeof(Out) / sizeof(V);
    const bool normalised = accessor["normalized"].flag();
    if (component_count(accessor) != lanes)
        throw Invalid(fmt::format("accessor {} has {} numbers an element, where {} belong", index,
                                  component_count(accessor), lanes));
    if (const auto found = document.unpacked_accessors.find(index); found != document.unpacked_accessors.end()) {
        const Document::Unpacked& unpacked = found->second;
        return read_all<Out, V>(
            document, {unpacked.bytes, 0, 0, unpacked.count, lanes, type, normalised, unpacked.component_type}, index);
    }

    std::vector<V> values;
    if (accessor["bufferView"]) {
        values = read_all<Out, V>(document, source_in(document, accessor, count, lanes, type, normalised), index);
    } else {
        require_within(count, max_vertices, "elements in an accessor");
        document.count_unpacked(count * lanes * sizeof(Out));
        values.resize(count * each);
    }
    if (!sparse) return values;
    const std::size_t changes = sparse["count"].whole();
    const auto places = read_all<unsigned, unsigned>(
        document, source_in(document, sparse["indices"], changes, 1, sparse["indices"]["componentType"], false), index);
    const auto changed =
        read_all<Out, V>(document, source_in(document, sparse["values"], changes, lanes, type, normalised), index);
    for (std::size_t i = 0; i < changes; ++i) {
        if (places[i] >= count)
            throw Invalid(fmt::format("sparse accessor {} replaces element {} of {}", index, places[i], count));
        std::copy_n(&changed[i * each], each, &values[places[i] * each]);
    }
    return values;
}

}  // namespace

std::size_t component_count(const Value& accessor) {
    constexpr std::pair<const char*, std::size_t> types[] = {
        {"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
    for (const auto& [name, lanes] : types) {
        if (accessor["type"].text() == name) return lanes;
    }
    accessor["type"].refuse("which does not belong there");
}

template <class V>
std::vector<V> read_vectors(Document& document, const Value& reference, Numbers numbers) {
    std::vector<V> values = read<float, V>(document, reference, sizeof(V) / 4);
    for (std::size_t i = 0; numbers == Numbers::finite && i < values.size() * sizeof(V); i += sizeof(float)) {
        if (!std::isfinite(core::load<float>(reinterpret_cast<const char*>(values.data()) + i)))
            throw Invalid(fmt::format("accessor {} holds NaN or infinity", reference.whole()));
    }
    return values;
}
template std::vector<float> read_vectors(Document&, const Value&, Numbers);
template std::vector<float2> read_vectors(Document&, const Value&, Numbers);
template std::vector<float3> read_vectors(Document&, const Value&, Numbers);
template std::vector<float4> read_vectors(Document&, const Value&, Numbers);
template std::vector<Matrix> read_vectors(Document&, const Value&, Numbers);

std::vector<unsigned> read_integers(Document& document, const Value& reference, std::size_t lanes) {
    return read<unsigned, unsigned>(document, reference, lanes);
}

std::vector<float4> read_padded(Document& document, const Value& reference, float w, Numbers numbers) {
    if (component_count(document.follow(reference, "accessors")) != 3)
        return read_vectors<float4>(document, reference, numbers);
    const std::vector<float3> values = read_vectors<float3>(document, reference, numbers);
    std::vector<float4> padded(values.size());
    std::ranges::transform(values, padded.begin(), [w](float3 value) { return with_w(value, w); });
    return padded;
}

}  // namespace heddle::assets::gltf
