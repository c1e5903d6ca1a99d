#pragma once

#include "render/passes/ambient_occlusion.h"
#include "render/passes/ibl.h"
#include "render/passes/light_list.h"
#include "render/passes/shadow_maps.h"
#include "render/targets.h"

namespace heddle::render {

/// What shaders/include/lighting.glsl reads, in every pass that lights a surface.
struct LightingInputs {
    const Ibl& ibl;
    const LightList& lights;
    const ShadowMaps *shadows, *light_shadows;  ///< Null if there are none.
    std::string_view defines;                   ///< GLSL macros that say which of these the frame has.

    void bind() const {
        ibl.bind();
        lights.bind();
        if (shadows != nullptr) shadows->bind();
        if (light_shadows != nullptr) light_shadows->bind();
    }
};

/// Deferred lighting: reads the G-buffer, the depth, the shadow maps and the IBL, and writes the whole HDR picture.
/// `occlusion` may be null.
inline void light_gbuffer(gl::PassContext& context, const Targets& targets, const LightingInputs& lighting,
                          const AmbientOcclusion* occlusion, bool has_lobes) {
    context.use(
        "deferred_lighting.glsl", lighting.defines,
        std::string(occlusion != nullptr ? "#define AMBIENT_OCCLUSION\n" : "") + (has_lobes ? "#define LOBES\n" : ""));
    if (has_lobes) context.bind_texture(gl::slot::second_source_unit, targets.lobes);
    if (occlusion != nullptr) occlusion->bind();
    lighting.bind();
    context.bind_texture(gl::slot::gbuffer_unit, targets.gbuffer);
    context.bind_texture(gl::slot::depth_unit, targets.depth());
    context.fill(targets.hdr, GL_WRITE_ONLY, GL_RGBA16F, targets.size);
}

}  // namespace heddle::render
