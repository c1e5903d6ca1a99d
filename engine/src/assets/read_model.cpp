// Tells a file's format by its first bytes.
#include "assets/assimp/assimp.h"
#include "assets/gltf/gltf.h"
#include "assets/load_model.h"
#include "assets/obj/obj.h"
#include "assets/ply/ply.h"
#include "core/text.h"

namespace heddle {

assets::ModelData assets::read_model(std::string_view bytes, const std::filesystem::path& folder, Progress& progress,
                                     const ModelOptions& options) {
    if (bytes.empty()) throw Invalid("the file is empty");
    if (bytes.starts_with("glTF")) return read_gltf(bytes, folder, progress, options);
    const std::string head = core::normalise_text(bytes.substr(0, 4096));
    const std::string_view start = core::trim(head);
    if (start.starts_with("version https://git-lfs"))
        throw Invalid("it is a Git LFS pointer, not the model. Run `git lfs pull` where it came from");
    if (const auto format = assimp_format_of(bytes, start)) return read_with_assimp(bytes, *format, folder, progress);
    if (start.starts_with('{')) return read_gltf(bytes, folder, progress, options);
    if (core::to_lower(start.substr(0, 3)) == "ply") return read_ply(bytes, folder, progress);
    if (start.starts_with('<')) throw Invalid("it is a web page or XML, not a model");
    if (start.starts_with("PK") || bytes.starts_with("\x1F\x8B")) throw Invalid("it is an archive. Unpack it first");
    if (core::contains(start, std::string_view("\0", 1))) throw Invalid(not_a_model);
    return read_obj(core::normalise_text(bytes), folder, progress);
}

}  // namespace heddle
