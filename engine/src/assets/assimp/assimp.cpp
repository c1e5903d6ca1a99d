#include "assets/assimp/assimp.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include "assets/gltf/gltf.h"
#include "assets/obj/obj.h"
#include "core/fields.h"
#include "core/os/machine.h"
#include "core/os/process.h"
#include "core/text.h"

namespace heddle::assets {
namespace {

constexpr int limit_seconds = 300;

/// A binary STL has no signature: only a count of its triangles, which take 50 bytes each.
bool is_binary_stl(std::string_view bytes) {
    return bytes.size() >= 84 && bytes.size() == 84 + 50 * std::size_t{core::load<std::uint32_t>(&bytes[80])};
}

/// Returns a .glb file's bytes.
std::string convert(std::string_view bytes, const std::string& format, const Progress& progress) try {
    const std::optional<os::Path> program = os::find_program("assimp");
    if (!program)
        throw Invalid(
            fmt::format("reading .{} files takes the assimp program, which is not on PATH. On Debian or Ubuntu: "
                        "sudo apt install assimp-utils",
                        format));
    const os::TemporaryFolder folder(os::temporary_files_folder());
    const os::Path in = folder.path() / ("model." + format), out = folder.path() / "model.glb";
    os::write_file(in, bytes, os::Durability::none);
    std::vector<std::string> words{program->string(), "export", in.string(), out.string(), "-fglb2"};
    if (format == "fbx") words.emplace_back("--global-scale");  // To metres.
    // An STL's normals are those of its flat faces, or zero. Without them its corners can be joined.
    if (format == "stl") words.emplace_back("--drop-normals");
    const os::Finished run = os::run_program(words, progress.cancelled, limit_seconds);
    progress.stop_if_cancelled();
    if (run.succeeded) return os::read_file(out);
    const std::size_t start =
        std::min({run.output.rfind("Failed to"), run.output.rfind("assimp was stopped"), run.output.size()});
    const std::string cause =
        run.output.substr(start, std::min<std::size_t>(run.output.find('\n', start) - start, 300));
    throw Invalid(
        fmt::format("assimp could not convert it from .{}: {}", format, cause.empty() ? "it crashed" : cause));
} catch (const Error& error) {
    throw Invalid(error.what());
}

/// 3MF says that z is up.
void stand_upright(ModelData& model) {
    const auto root = static_cast<int>(model.nodes.size());
    for (kernels::Node& node : model.nodes) node.parent = node.parent < 0 ? root : node.parent;
    model.add_node("z up", {{1, 0, 0, 0}, {0, 0, 1, 0}, {0, -1, 0, 0}});
}

}  // namespace

std::optional<std::string> assimp_format_of(std::string_view bytes, std::string_view start) {
    if (bytes.starts_with("Kaydara FBX Binary") || start.starts_with("; FBX") ||
        core::contains(start, "FBXHeaderExtension"))
        return "fbx";
    if (start.starts_with('<') && core::contains(start, "<COLLADA")) return "dae";
    if (bytes.starts_with("PK") && core::contains(bytes, "[Content_Types].xml") && core::contains(bytes, ".model"))
        return "3mf";
    if (is_binary_stl(bytes) || start.starts_with("solid")) return "stl";
    return std::nullopt;
}

ModelData read_with_assimp(std::string_view bytes, const std::string& format, const std::filesystem::path& folder,
                           Progress& progress) {
    ModelData model = read_converted_gltf(convert(bytes, format, progress), folder, progress);
    std::erase_if(model.clips, [](const Clip& clip) { return clip.channels.empty(); });
    if (format == "fbx") fold_pivots(model);
    if (format == "3mf") stand_upright(model);
    for (Primitive& primitive : model.primitives) {
        if (format == "stl" && primitive.mesh.colors.empty()) primitive.material = plain_material();
    }
    return model;
}

}  // namespace heddle::assets
