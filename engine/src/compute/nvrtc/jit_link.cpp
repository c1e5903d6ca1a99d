#include "compute/nvrtc/jit_link.h"

#include <utility>

#include "core/handle.h"

namespace heddle::compute {

JitLink::JitLink(const os::Path& folder, int version) {
    os::Library library(folder / ("libnvJitLink.so." + std::to_string(version / 1000)), os::Library::Unload::never);
    const bool is_complete =
        library.find("nvJitLinkVersion", api_.version) && library.find("nvJitLinkCreate", api_.create) &&
        library.find("nvJitLinkDestroy", api_.destroy) && library.find("nvJitLinkAddData", api_.add_data) &&
        library.find("nvJitLinkComplete", api_.complete) &&
        library.find("nvJitLinkGetLinkedCubinSize", api_.get_size) &&
        library.find("nvJitLinkGetLinkedCubin", api_.get_cubin);
    unsigned major = 0, minor = 0;
    if (is_complete && api_.version(&major, &minor) == 0 && std::cmp_equal(1000 * major + 10 * minor, version))
        library_ = std::move(library);
}

std::string JitLink::assemble(const std::string& ptx, std::vector<const char*> options) const {
    constexpr int input_is_ptx = 2;
    if (!library_) return {};
    void* link = nullptr;
    const int result = api_.create(&link, static_cast<std::uint32_t>(options.size()), options.data());
    const core::Handle<const Functions, void*> owner(api_, link,
                                                     [](const Functions& api, void* each) { api.destroy(&each); });
    std::size_t size_bytes = 0;
    if (result != 0 || api_.add_data(link, input_is_ptx, ptx.c_str(), ptx.size() + 1, "guarded.ptx") != 0 ||
        api_.complete(link) != 0 || api_.get_size(link, &size_bytes) != 0)
        return {};
    std::string cubin(size_bytes, '\0');
    return api_.get_cubin(link, cubin.data()) == 0 ? cubin : std::string();
}

}  // namespace heddle::compute
