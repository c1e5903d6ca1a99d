#include "assets/load_model.h"

#include <heddle/error.h>

#include "assets/gltf/gltf.h"
#include "core/os/files.h"
#include "core/resources.h"

namespace heddle::assets {

ModelData load_model(const std::filesystem::path& path) {
    constexpr std::string_view prefix = "builtin:";
    const std::string name = path.string();
    const auto builtin =
        name.starts_with(prefix) ? core::find_resource("assets/" + name.substr(prefix.size())) : std::nullopt;
    const std::string bytes = builtin ? std::string(*builtin) : os::read_file(path);
    if (bytes.starts_with("version https://git-lfs")) {
        throw Error(Blame::input, "load " + name, "it is a Git LFS pointer, not the model",
                    "Run `git lfs pull` where it came from.");
    }
    try {
        if (bytes.empty()) throw Invalid("the file is empty");
        return read_gltf(bytes, path.parent_path());
    } catch (const Invalid& invalid) {
        throw Error(Blame::input, "load " + name, invalid.what(), "Export or download it again as glTF 2.0.");
    }
}

}  // namespace heddle::assets
