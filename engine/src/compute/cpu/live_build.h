#pragma once

#include <heddle/error.h>

#include "compute/cpu/guards/image.h"
#include "core/os/library.h"

namespace heddle::compute {

/// A shared object that the host's compiler has made of a kernel file, loaded.
struct LiveBuild {
    explicit LiveBuild(const os::Path& file)
        : library(file, os::Library::Unload::on_destruction), contents(find_contents()), symbols(file, contents) {}

    os::Library library;
    const detail::CpuModule* contents;
    cpu_guards::LoadedSymbols symbols;

private:
    [[nodiscard]] const detail::CpuModule* find_contents() const {
        const detail::CpuModule* found = nullptr;
        if (!library.find("heddle_module", found))
            throw Error(Blame::system, "load the build", library.error(),
                        "The cache folder must allow programs to run.");
        return found;
    }
};

}  // namespace heddle::compute
