#include "render/shaders.h"

#include <heddle/error.h>

#include <algorithm>

#include "core/resources.h"

namespace heddle::render {
namespace {

std::optional<std::string> read_embedded(const std::string& name) {
    const auto text = core::find_resource("shaders/" + name);
    return text ? std::optional<std::string>(*text) : std::nullopt;
}

}  // namespace

void Shaders::use(const char* file, std::string_view defines) {
    auto entry = std::find_if(entries_.begin(), entries_.end(), [&](const Entry& e) { return e.file == file; });
    if (entry == entries_.end()) entry = entries_.insert(entries_.end(), {file, {}, {}});
    if (!entry->program || entry->defines != defines) {
        gl::ProgramBuild build = gl::build_program(gl_, file, std::string(defines), read_embedded);
        if (!build.program) throw Error(Blame::system, std::string("build the shader ") + file, build.log);
        entry->program = std::move(build.program);
        entry->defines = defines;
    }
    gl_.UseProgram(entry->program.get());
}

}  // namespace heddle::render
