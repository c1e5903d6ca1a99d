#pragma once

#include <heddle/engine.h>

#include "fields/panels.h"
#include "frame/cull_settings.h"
#include "frame/scene_clock.h"
#include "frame/services.h"
#include "particles/point_sets.h"
#include "scene/camera_view.h"
#include "scene/drawables/mesh.h"
#include "scene/lights.h"
#include "scene/written_textures.h"
#include "scene_file/scene_file.h"
#include "visibility/queries.h"

namespace heddle::frame {

/// All that an engine shows: objects, points, drawables and scene files, with the camera, the light and the time.
class Scene : core::NonCopyable {
public:
    explicit Scene(Services& services);

    /// The objects. They are set up when first asked for.
    visibility::World& world();
    /// Null if there has been no model.
    visibility::World* existing_world() { return world_ ? &*world_ : nullptr; }
    /// Null unless there is an object to draw.
    visibility::World* drawn_world() { return world_ && world_->objects.totals().objects > 0 ? &*world_ : nullptr; }
    visibility::Queries& queries();
    SceneFile add_file(const os::Path& path, const SceneFileOptions& options);
    void remove(const SceneFile& file);
    FieldView add_field(const FieldOptions& options);
    void remove(const FieldView& field);
    void clear();
    /// Between frames: see SceneFile::follow.
    void follow_files(bool at_once);
    [[nodiscard]] const std::vector<std::shared_ptr<scene_file::SceneFile>>& files() const { return files_; }

    /// The program's, and then those of scene files. The result is good until the next call.
    fields::Drawings list_fields();
    /// Whether images and plots take the place of the 3D scene.
    bool is_flat();

    /// Before a frame. The result is good until the next call.
    std::span<const scene::Drawable* const> list_drawables();
    /// The same for lights, directional ones first. Throws if `lighting` is not valid.
    std::span<scene::FrameLight> list_lights();
    /// Before a frame: works out the particles' steps, and fills `points->batches`.
    void list_batches();
    /// Within a phase: launches the kernels of each scene file.
    void run_files(const scene::CameraView& view, const Input& input);

    [[nodiscard]] bool has_buffers() const {
        return !files_.empty() || !meshes.empty() || world_ || !points->batches.empty() || !textures.all.empty() ||
               !fields_.empty();
    }
    void add_to(Counts& counts);

    SceneClock clock;
    Camera camera;
    Lighting lighting;
    std::optional<uchar4> background;
    std::array<float4, 4> shader_values = {};
    CullSettings culling;
    scene::MaterialTable materials;
    scene::WrittenTextures textures;

private:
    Services& services_;
    std::optional<visibility::World> world_;
    std::optional<visibility::Queries> queries_;
    std::vector<std::shared_ptr<scene_file::SceneFile>> files_;
    std::vector<std::shared_ptr<fields::Drawing>> fields_, listed_fields_;
    std::vector<const scene::Drawable*> drawables_;
    std::vector<scene::FrameLight> frame_lights_;

public:
    // These come after the objects, since some may be attached to them.
    scene::Lights lights;
    std::optional<particles::PointSets> points;
    std::vector<std::unique_ptr<scene::MeshDrawable>> meshes;
};

}  // namespace heddle::frame
