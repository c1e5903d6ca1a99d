// GL's side of point splatting (particles/splatter.h): merges the kernels' pixels into its targets, and exports depth.
#pragma once

#include "gl/pass_context.h"
#include "particles/splatter.h"
#include "render/targets.h"

namespace heddle::render {

inline void copy_depth_for_splatter(gl::PassContext& context, const Targets& targets,
                                    const particles::Splatter& splatter) {
    context.use("solid_distances.glsl");
    context.bind_texture(gl::slot::depth_unit, targets.depth());
    context.bind_storage(gl::slot::output_block, splatter.solid_distances->gl_name());
    gl::dispatch_per_pixel(context.gl, targets.size);
    context.gl.MemoryBarrier(GL_ALL_BARRIER_BITS);
    interop::Storage& distances = splatter.solid_distances->storage();
    interop::BufferManager::limit_copies(distances, distances.used_bytes);
}

inline void copy_transmittances_for_splatter(gl::Api& gl, const gl::Object& transmittances, Size size,
                                             const particles::Splatter& splatter) {
    interop::Storage& copy = splatter.transmittances->storage();
    gl.BindBuffer(GL_PIXEL_PACK_BUFFER, copy.gl_name());
    gl.GetTextureSubImage(transmittances.get(), 0, 0, 0, 0, size.width, size.height, 1, GL_RGBA_INTEGER,
                          GL_UNSIGNED_INT, static_cast<GLsizei>(copy.used_bytes), nullptr);
    gl.BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    interop::BufferManager::limit_copies(copy, copy.used_bytes);
}

inline void add_splatted_glow(gl::PassContext& context, const Targets& targets, const particles::Splatter& splatter) {
    context.use("splatted_light.glsl");
    context.bind_buffer(gl::slot::kernel_pixels_unit, GL_RGB32F, splatter.glow->gl_name());
    context.fill(targets.hdr, GL_READ_WRITE, GL_RGBA16F, targets.size);
}

}  // namespace heddle::render
