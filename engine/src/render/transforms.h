// Gives the objects' transforms to a shader that includes shaders/include/transforms.glsl.
#pragma once

#include <heddle/transform.h>

#include "gl/pass_context.h"
#include "interop/pool.h"

namespace heddle::render {

inline std::string defines_for(const interop::Pool<Transform>& transforms) {
    const interop::Storage& storage = transforms.storage();
    if (storage.pages.empty()) return {};
    return "#define PAGE_OBJECTS " + std::to_string(storage.page_bytes / sizeof(Transform)) + '\n';
}

inline void bind_transforms(gl::PassContext& context, const interop::Pool<Transform>& transforms) {
    const auto& pages = transforms.storage().pages;
    if (pages.empty()) return context.bind_buffer(gl::slot::transforms_unit, GL_RGBA32F, transforms.gl_name());
    constexpr std::array<GLuint, interop::BufferManager::max_pages> units{
        gl::slot::transforms_unit, gl::slot::second_transforms_unit, gl::slot::third_transforms_unit};
    for (std::size_t i = 0; i < units.size(); ++i)
        context.bind_buffer(units[i], GL_RGBA32F, pages[std::min(i, pages.size() - 1)]->gl_name());
}

}  // namespace heddle::render
