// Assembles PTX to a cubin with the toolkit's nvJitLink, which has NVRTC's assembler without its C++ front end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/os/files.h"
#include "core/os/library.h"

namespace heddle::compute {

class JitLink {
public:
    /// The library is optional. It is used only if it is in `folder`, and is of that version, such as 12090 for 12.9.
    JitLink(const os::Path& folder, int version);

    /// Returns the cubin. It is empty if there is no such library, or if anything fails.
    [[nodiscard]] std::string assemble(const std::string& ptx, std::vector<const char*> options) const;

private:
    /// The part of nvJitLink.h that Heddle uses. Zero is success.
    struct Functions {
        int (*version)(unsigned* major, unsigned* minor);
        int (*create)(void** link, std::uint32_t option_count, const char** options);
        int (*destroy)(void** link);
        int (*add_data)(void* link, int kind, const void* data, std::size_t size_bytes, const char* name);
        int (*complete)(void* link);
        int (*get_size)(void* link, std::size_t* size_bytes);
        int (*get_cubin)(void* link, void* cubin);
    };

    os::Library library_;
    Functions api_{};
};

}  // namespace heddle::compute
