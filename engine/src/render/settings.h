#pragma once

#include <heddle/scene.h>
#include <heddle/tunables.h>

#include <algorithm>

namespace heddle::render {

enum class Showing { shaded, wireframe, normals, joints, bounds, levels, rasteriser };

/// The renderer's tunables.
class Settings {
public:
    explicit Settings(Tunables& tunables)
        : exposure_(tunables.declare({.name = "render.exposure",
                                      .help = "Multiplies the light before tone mapping",
                                      .initial = {1},
                                      .high = 4})),
          show_(tunables.declare(
              {.name = "picture.show",
               .help = "Debug views. Levels of detail run from white through yellow and red to blue. The rasteriser's "
                       "pixels are orange, and GL's blue",
               .type = TunableType::integer,
               .choices = {"shaded", "wireframe", "normals", "joints", "bounds", "levels", "rasteriser"}})),
          shadows_(tunables.declare({.name = "picture.shadows",
                                     .help = "Of the sun, and of point and spot lights",
                                     .type = TunableType::boolean,
                                     .initial = {1}})),
          shadowed_lights_(tunables.declare({.name = "picture.shadowed_lights",
                                             .help = "How many point and spot lights cast shadows",
                                             .type = TunableType::integer,
                                             .initial = {16},
                                             .high = 64})),
          ambient_occlusion_(tunables.declare({.name = "picture.ambient_occlusion",
                                               .help = "How much corners and creases hide the sky",
                                               .initial = {1},
                                               .high = 2})),
          anti_aliasing_(tunables.declare({.name = "picture.anti_aliasing",
                                           .help = "Smooths edges",
                                           .type = TunableType::boolean,
                                           .initial = {1}})),
          supersample_(tunables.declare({.name = "picture.supersample",
                                         .help = "Draws each frame as this many samples across and down each pixel",
                                         .type = TunableType::integer,
                                         .initial = {1},
                                         .low = 1,
                                         .high = 8})),
          refine_(tunables.declare({.name = "picture.refine",
                                    .help = "Supersamples over some frames, while the picture is still",
                                    .type = TunableType::boolean})),
          dynamic_resolution_(
              tunables.declare({.name = "picture.dynamic_resolution",
                                .help = "With software OpenGL, draws fewer pixels while a slow picture moves",
                                .type = TunableType::boolean,
                                .initial = {1}})),
          bloom_(tunables.declare({.name = "picture.bloom",
                                   .help = "How much light that is too bright to show glows",
                                   .initial = {0.3},
                                   .high = 1})),
          point_size_(tunables.declare({.name = "picture.point_size",
                                        .help = "Multiplies the size of a model's points",
                                        .initial = {1},
                                        .high = 4})),
          raster_(
              tunables.declare({.name = "picture.raster",
                                .help = "Who draws points and opaque triangles: whichever is faster, GL, or kernels",
                                .type = TunableType::integer,
                                .choices = {"auto", "gl", "compute"}})),
          skin_in_shader_(tunables.declare({.name = "picture.skin_in_shader",
                                            .help = "To compare: skins again in every pass, as most engines do",
                                            .type = TunableType::boolean})) {}

    [[nodiscard]] float exposure() const { return static_cast<float>(exposure_.value[0]); }
    [[nodiscard]] Showing showing() const { return static_cast<Showing>(show_.value[0]); }
    [[nodiscard]] bool shadows() const { return shadows_.value[0] != 0; }
    [[nodiscard]] std::size_t shadowed_lights() const {
        return static_cast<std::size_t>(std::clamp(shadowed_lights_.value[0], 0.0, 64.0));
    }
    [[nodiscard]] float ambient_occlusion() const { return static_cast<float>(ambient_occlusion_.value[0]); }
    [[nodiscard]] bool anti_aliasing() const { return anti_aliasing_.value[0] != 0; }
    [[nodiscard]] int supersample() const { return static_cast<int>(std::clamp(supersample_.value[0], 1.0, 16.0)); }
    [[nodiscard]] bool refines() const { return refine_.value[0] != 0; }
    [[nodiscard]] bool has_dynamic_resolution() const {
        return dynamic_resolution_.value[0] != 0 && supersample() == 1;
    }
    [[nodiscard]] float bloom() const { return static_cast<float>(bloom_.value[0]); }
    [[nodiscard]] float point_size() const { return static_cast<float>(point_size_.value[0]); }

    [[nodiscard]] bool skin_in_shader() const { return skin_in_shader_.value[0] != 0; }
    [[nodiscard]] Raster raster() const { return static_cast<Raster>(raster_.value[0]); }

private:
    const Tunable &exposure_, &show_, &shadows_, &shadowed_lights_, &ambient_occlusion_, &anti_aliasing_, &supersample_,
        &refine_, &dynamic_resolution_, &bloom_, &point_size_, &raster_, &skin_in_shader_;
};

}  // namespace heddle::render
