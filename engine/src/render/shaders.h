#pragma once

#include <list>

#include "gl/program.h"

namespace heddle::render {

/// The programs of one engine, built from shaders/ when first used.
class Shaders {
public:
    explicit Shaders(gl::Api& gl) : gl_(gl) {}

    /// Makes the pass in `file` current. A change of `defines` builds it again.
    void use(const char* file, std::string_view defines = {});

private:
    struct Entry {
        std::string file;
        std::string defines;
        gl::Object program;
    };

    gl::Api& gl_;
    std::list<Entry> entries_;
};

}  // namespace heddle::render
