#include <draco/compression/decode.h>
#include <meshoptimizer.h>

#include "assets/gltf/accessors.h"
#include "assets/gltf/parts.h"

namespace heddle::assets::gltf {
namespace {

/// The library asserts these, rather than check them.
void check_stride(const Value& extension, const std::string& mode, const std::string& filter) {
    const std::size_t stride = extension["byteStride"].whole();
    const bool suits_mode = mode == "ATTRIBUTES" ? stride > 0 && stride % 4 == 0 && stride <= 256
                                                 : (stride == 2 || stride == 4) && filter == "NONE";
    const bool suits_filter = filter == "OCTAHEDRAL" || filter == "COLOR" ? stride == 4 || stride == 8
                                                                          : filter != "QUATERNION" || stride == 8;
    if (!suits_mode || !suits_filter) extension["byteStride"].refuse("which does not suit its mode or filter");
    if (mode == "TRIANGLES" && extension["count"].whole() % 3 != 0)
        extension["count"].refuse("which does not make whole triangles");
}

Document::Unpacked unpack_attribute(const draco::PointCloud& cloud, const Value& id, const Value& accessor) {
    const draco::PointAttribute* attribute = cloud.GetAttributeByUniqueId(static_cast<std::uint32_t>(id.whole()));
    const std::size_t lanes = component_count(accessor);
    if (attribute == nullptr || attribute->num_components() != lanes || lanes > 4)
        id.refuse("and the Draco data has no such attribute");
    Document::Unpacked result{{}, cloud.num_points(), accessor["componentType"].whole()};
    with_component(accessor["componentType"], [&](auto zero) {
        std::array<decltype(zero), 4> element{};
        result.bytes.reserve(result.count * lanes * sizeof(zero));
        for (draco::PointIndex i(0); i < cloud.num_points(); ++i) {
            const draco::AttributeValueIndex value = attribute->mapped_index(i);
            if (value.value() >= attribute->size() || !attribute->ConvertValue(value, element.data()))
                id.refuse("whose Draco data does not suit its accessor");
            result.bytes.append(reinterpret_cast<const char*>(element.data()), lanes * sizeof(zero));
        }
    });
    return result;
}

}  // namespace

bool needs_newer_meshopt(const Value& extension, std::string_view packed) {
    constexpr bool has_second_codec = MESHOPTIMIZER_VERSION >= 230, has_color_filter = MESHOPTIMIZER_VERSION >= 250;
    return (!has_second_codec && extension["mode"].text() == "ATTRIBUTES" && packed.starts_with('\xA1')) ||
           (!has_color_filter && extension["filter"].text("NONE") == "COLOR");
}

std::string unpack_meshopt(Document& document, const Value& extension, std::string_view packed) {
    if (needs_newer_meshopt(extension, packed))
        throw Invalid(
            "it uses KHR_meshopt_compression, and this Heddle was built with a meshoptimizer older than 0.25. "
            "Build it with a newer one, or repack the file with `gltfpack -i in.glb -o out.glb -c`");
    const std::string mode = extension["mode"].text(), filter = extension["filter"].text("NONE");
    check_stride(extension, mode, filter);
    const std::size_t count = extension["count"].whole(), stride = extension["byteStride"].whole();
    // The newer codec packs at most 1,024 bytes into one, and the older 64.
    if (count * stride > 1024 * (packed.size() + 1))
        extension["count"].refuse("more than its compressed bytes could hold");
    document.count_unpacked(count * stride);
    std::string bytes(count * stride, '\0');
    using Decoder = int (*)(void*, std::size_t, std::size_t, const unsigned char*, std::size_t);
    const Decoder decode = mode == "ATTRIBUTES"  ? meshopt_decodeVertexBuffer
                           : mode == "TRIANGLES" ? Decoder{meshopt_decodeIndexBuffer}
                                                 : Decoder{meshopt_decodeIndexSequence};
    if (mode != "ATTRIBUTES" && mode != "TRIANGLES" && mode != "INDICES") extension["mode"].refuse("which is unknown");
    if (decode(bytes.data(), count, stride, reinterpret_cast<const unsigned char*>(packed.data()), packed.size()) != 0)
        throw Invalid("the data of " + extension.where() + " is damaged");

    if (filter == "OCTAHEDRAL")
        meshopt_decodeFilterOct(bytes.data(), count, stride);
    else if (filter == "QUATERNION")
        meshopt_decodeFilterQuat(bytes.data(), count, stride);
    else if (filter == "EXPONENTIAL")
        meshopt_decodeFilterExp(bytes.data(), count, stride);
#if MESHOPTIMIZER_VERSION >= 250
    else if (filter == "COLOR")
        meshopt_decodeFilterColor(bytes.data(), count, stride);
#endif
    else if (filter != "NONE")
        extension["filter"].refuse("which is unknown");
    return bytes;
}

void unpack_draco(Document& document, const Value& primitive) {
    document.unpacked_accessors.clear();
    const Value extension = primitive["extensions"]["KHR_draco_mesh_compression"];
    if (!extension) return;
    const std::string_view packed = document.view(extension["bufferView"]);
    draco::DecoderBuffer source;
    source.Init(packed.data(), packed.size());
    const auto decoded = draco::Decoder().DecodePointCloudFromBuffer(&source);
    if (!decoded.ok())
        throw Invalid("the Draco data of " + primitive.where() + " is damaged: " + decoded.status().error_msg_string());
    const draco::PointCloud& cloud = *decoded.value();
    require_within(cloud.num_points(), max_vertices, "vertices");

    for (const std::string& name : extension["attributes"].members()) {
        if (const Value reference = primitive["attributes"][name])
            document.unpacked_accessors[reference.whole()] =
                unpack_attribute(cloud, extension["attributes"][name], document.follow(reference, "accessors"));
    }
    const auto* mesh = dynamic_cast<const draco::Mesh*>(&cloud);
    if (mesh == nullptr || !primitive["indices"]) return;
    Document::Unpacked& indices = document.unpacked_accessors[primitive["indices"].whole()] = {
        {}, std::size_t{3} * mesh->num_faces(), unsigned_int};
    for (draco::FaceIndex face(0); face < mesh->num_faces(); ++face)
        indices.bytes.append(reinterpret_cast<const char*>(mesh->face(face).data()), 3 * sizeof(std::uint32_t));
}

}  // namespace heddle::assets::gltf
