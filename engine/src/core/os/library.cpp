#include "core/os/library.h"

#include <dlfcn.h>

namespace heddle::os {

Library::Library(const std::string& name, Unload unload) {
    void* handle = ::dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL | (unload == Unload::never ? RTLD_NODELETE : 0));
    if (handle != nullptr)
        handle_.reset(handle, ::dlclose);
    else
        error_ = ::dlerror();
}

void* Library::address_of(const char* symbol) const {
    return handle_ ? ::dlsym(handle_.get(), symbol) : nullptr;
}

}  // namespace heddle::os
