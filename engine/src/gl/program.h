#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "gl/objects.h"

namespace heddle::gl {

using ShaderReader = std::function<std::optional<std::string>(const std::filesystem::path&)>;

struct ProgramBuild {
    Object program;                            ///< Empty on failure.
    std::string log;                           ///< On failure, with FILE:LINE for each message.
    std::vector<std::filesystem::path> files;  ///< The pass's file, then what it includes.
};

/// Builds the pass in one file. If it sets `local_size_x` it is a compute pass; otherwise it is
/// compiled twice, with VERTEX_SHADER and with FRAGMENT_SHADER defined. `#include "name"` takes each file once.
ProgramBuild build_program(Api& gl, const std::filesystem::path& file, const std::string& defines,
                           const ShaderReader& read);

}  // namespace heddle::gl
