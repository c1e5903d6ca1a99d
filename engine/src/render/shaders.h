#pragma once

#include <list>

#include "core/log.h"
#include "core/workspace.h"
#include "gl/program.h"

namespace heddle::render {

/// The programs of one engine, built from shaders/ when first used and again when their files change.
class Shaders {
public:
    struct Entry {
        std::string file, variant;
        std::string defines;
        gl::Object program;
        LiveUnit unit;
        core::Workspace::Reads reads;
    };

    Shaders(gl::Api& gl, core::Workspace& workspace, const core::Log& log);

    /// Makes the pass in `file` current. A change of `defines` builds it again. Each `variant`, which is more
    /// defines, is a program of its own.
    void use(const char* file, std::string_view defines = {}, std::string_view variant = {});
    /// Between frames. A shader that does not build leaves its last good program in use.
    void refresh();

    [[nodiscard]] const std::list<Entry>& entries() const { return entries_; }
    [[nodiscard]] std::uint64_t reloads() const { return reloads_; }

private:
    bool build(Entry& entry);

    gl::Api& gl_;
    core::Workspace& workspace_;
    const core::Log& log_;
    os::Path folder_;
    std::list<Entry> entries_;
    std::uint64_t reloads_ = 0;
};

}  // namespace heddle::render
