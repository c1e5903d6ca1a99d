#pragma once

#include <utility>

#include "assets/arrays/buffer_file.h"
#include "core/os/folders.h"

namespace heddle::scene_file {

/// What a buffer holds at each start, from a LOAD or from `--load`.
struct Load {
    /// Throws if the file does not fit.
    Load(os::Path file, assets::BufferLayout buffer, bool from_program)
        : path(std::move(file)), layout(std::move(buffer)), is_programs(from_program) {}

    /// Reads the file again if it has changed, and returns whether it did. Unless `at_once`, two looks must agree, so
    /// that a file is not read half written. If it throws, the contents stay as they were.
    bool follow(bool at_once) {
        const os::Stamp now = os::stamp_of(path);
        if (now == stamp || (std::exchange(last_seen, now) != now && !at_once)) return false;
        stamp = now;
        bytes = assets::read_buffer_file(path, layout);
        return true;
    }

    os::Path path;
    assets::BufferLayout layout;
    bool is_programs;  ///< It takes the place of any LOAD.
    os::Stamp stamp = os::stamp_of(path), last_seen = stamp;
    std::string bytes = assets::read_buffer_file(path, layout);
};

}  // namespace heddle::scene_file
