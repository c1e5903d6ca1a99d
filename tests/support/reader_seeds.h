#pragma once

#include <webp/encode.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "support/gltf_file.h"
#include "support/ptx_texts.h"

namespace support {

/// One splat, at the far corner of its chunk in x and z, and red.
inline std::string packed_splats() {
    std::string text = "ply\nformat ascii 1.0\nelement chunk 1\n";
    for (const char* name :
         {"min_x", "min_y", "min_z", "max_x", "max_y", "max_z", "min_r", "min_g", "min_b", "max_r", "max_g", "max_b"})
        text += std::string("property float ") + name + '\n';
    return text +
           "element vertex 1\nproperty uint packed_position\nproperty uint packed_color\nend_header\n"
           "1 2 3 4 5 6 0 0 0 0.5 1 1\n4292872191 4278190335\n";
}

/// A far model with a WebP image, and the material extensions.
inline std::string extended_glb() {
    const std::array<std::uint8_t, 8> pixels{10, 20, 30, 255, 40, 50, 60, 128};
    std::uint8_t* webp = nullptr;
    const std::size_t size = WebPEncodeLosslessRGBA(pixels.data(), 2, 1, 8, &webp);
    GltfFile file;
    file.json["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", file.binary.size()}, {"byteLength", size}});
    file.binary.append(webp, webp + size).append(-size % 4, '\0');
    WebPFree(webp);
    file.json["buffers"][0]["byteLength"] = file.binary.size();
    file.json["images"][0]["bufferView"] = file.json["bufferViews"].size() - 1;
    file.primitive()["material"] = 0;
    file.json.update(nlohmann::json::parse(R"({"textures": [{"extensions": {"EXT_texture_webp": {"source": 0}}}],
        "nodes": [{"children": [1], "scale": [2, 2, 2]}, {"mesh": 0, "translation": [5e6, 0, 0]}],
        "materials": [{"extensions": {"KHR_materials_volume": {"thicknessTexture": {"index": 0, "texCoord": 2}},
            "KHR_materials_pbrSpecularGlossiness": {"specularGlossinessTexture": {"index": 0}}}}]})"));
    return file.glb();
}

/// A good input for each of the readers in readers.h.
inline std::vector<std::string> reader_seeds() {
    GltfFile skinned;
    skinned.add_skin({0, 1, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0}, {0.5F, 0.5F, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0});
    skinned.add_clip(2, "rotation", "LINEAR", {0, 1}, {0, 0, 0, 1, 0, 0, 1, 0});
    GltfFile pivoted = skinned;
    pivoted.json["nodes"][1]["name"] = "a_$AssimpFbx$_Rotation";
    pivoted.json["nodes"][2]["name"] = "a";
    pivoted.add_clip(1, "scale", "LINEAR", {0, 1}, {1, 1, 1, -1, 1, 1});
    const std::string elements = "f 1/1/1 2/1/1 -2/1/1 4/1/1\nl 1 2\np 3\n";
    const std::string header =
        " 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\nproperty uchar red\n"
        "element face 1\nproperty list uchar int vertex_indices\nend_header\n";
    return {
        'm' + skinned.glb(),
        'm' + extended_glb(),
        'c' + pivoted.glb(),
        "mv 0 0 0\nv 1 0 0 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 1\nvn 0 0 1\ns 1\nusemtl a\n" + elements,
        "mply\nformat ascii" + header + "0 0 0 9\n1 0 0 9\n0 1 0 9\n3 0 1 2\n",
        "mply\nformat binary_little_endian" + header + std::string(39, '\0') +
            std::string("\3\0\0\0\0\1\0\0\0\2\0\0\0", 13),
        'm' + packed_splats(),
        "e#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 8\n" +
            std::string("\2\2\0\10\210\100\210\100\210\100\210\200", 12),
        R"(s{"format": "heddle-preset", "version": 1, "values": {"a.color": [1, 0.5, 0], "a.count": 3}})",
        "s#ff8800",
        std::string("whello a\nsize 640 480 1.5\nkey 87 1 0 119\ntext é\nmove 1.5 2\nbutton 2 1\nwheel 0 -1\n") +
            "pad 1\npad-button 14 1\npad-axes 2 1 0\nclipboard a b\ndrawn 7 0.5\nfile 12 a/..b/c.glb\ndrop\nrelease",
        'p' + std::string(varied_ptx),
        "dk.cu(3): error: no %5.2f %s %lld\nIn file included from k.cu:2:\na.h:4:1: warning: %*d",
        R"(k#include <cmath>
#define M(a, ...) namespace a##b { __VA_ARGS__ } const char* s = #a
M(n, class C { int x : 2; };);
#if defined(M) && 1 < 2
struct alignas(16) A { Span<const float> x; float y[2], *z; };
#endif
TUNABLE(float, g, 1.f); // help
extern "C" __global__ void __launch_bounds__(64) a(A p, int n) { extern __shared__ float s[]; printf("%d", n); __syncthreads(); }
template <int N> __global__ void b(A p, int n) { asm("x"); assert(n); }
COST(a, .bytes = 4); VARIANT(b<2>, a, 32); COMPARE(a, unordered(p.x), within(p.z, 1e-3));
BUFFER(float4, q, 10); EACH_FRAME(a, 10);)"};
}

}  // namespace support
