#include <fmt/core.h>
#include <heddle/mesh.h>

#include <iterator>

#include "core/os/files.h"

namespace heddle {

void save_obj(const Mesh& mesh, const std::filesystem::path& path) {
    std::string text;
    for (const float3& p : mesh.positions) fmt::format_to(std::back_inserter(text), "v {} {} {}\n", p.x, p.y, p.z);
    const auto corner = [&](std::size_t i) { return 1 + (mesh.indices.empty() ? i : mesh.indices[i]); };
    const std::size_t corners = mesh.indices.empty() ? mesh.positions.size() : mesh.indices.size();
    for (std::size_t i = 0; i + 2 < corners; i += 3)
        fmt::format_to(std::back_inserter(text), "f {} {} {}\n", corner(i), corner(i + 1), corner(i + 2));
    os::write_file(path, text);
}

}  // namespace heddle
