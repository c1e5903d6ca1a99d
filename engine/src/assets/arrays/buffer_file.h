#pragma once

#include "core/npy.h"
#include "core/os/files.h"

namespace heddle::assets {

/// What a file must fit.
struct BufferLayout {
    std::string name;
    core::TypePtr element;
    core::Dimensions dimensions;
};

/// Reads a .npy file or an image, and returns it as that buffer's bytes. Numbers are converted only where that keeps
/// their meaning. Throws, naming both, if the shapes or the types do not agree. docs/scene-files.md has the rules.
std::string read_buffer_file(const os::Path& path, const BufferLayout& buffer);

}  // namespace heddle::assets
