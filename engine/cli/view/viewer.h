#pragma once

#include "samples.h"

namespace cli {

struct ViewOptions {
    std::optional<std::string> clip;  ///< An index, a name or "none". The default is the first.
    std::optional<float> time_seconds;
    std::optional<std::string> camera;  ///< One of the file's, by index or name. By default the model is framed.
    std::size_t copies = 1;
    unsigned seed = 1;
    std::vector<std::filesystem::path> clip_files = {};
    std::string variant = {};
    bool shows_early = false;  ///< In a scripted run or with software GL too.
};

std::unique_ptr<heddle::ModelLoad> start_loading(const std::filesystem::path& path, heddle::ModelOptions loading,
                                                 const ViewOptions& options);

/// The model viewer: shows one model, or a grid of copies. It loads in the background, and replaces the scene only if
/// the load succeeds.
class Viewer {
public:
    using Clear = std::function<void(heddle::Engine&, const std::filesystem::path&)>;
    using Complain = std::function<void(const std::string&)>;

    /// `loading` is for every model that it opens. `clear` empties the scene, just before one is shown.
    Viewer(heddle::ModelOptions loading, Clear clear, Complain complain)
        : loading_(std::move(loading)), clear_(std::move(clear)), complain_(std::move(complain)) {}

    /// `update` shows the model once it is ready, and throws if this one is bad.
    void open(std::unique_ptr<heddle::ModelLoad> load, const ViewOptions& options);
    /// Opens a model or an .hdr environment in a running engine. Errors go to `complain`.
    void offer(heddle::Engine& engine, const std::filesystem::path& path);
    /// Waits for all of the load that `open` began, and shows the model.
    void finish_loading(heddle::Engine& engine);
    void update(heddle::Engine& engine);
    void cancel() { load_.reset(); }
    /// Before something else is shown: forgets the model, and puts back the default camera, lighting and exposure.
    void close(heddle::Engine& engine);
    void set_environment(heddle::Engine& engine, std::shared_ptr<const heddle::Environment> environment);
    void apply_environment(heddle::Engine& engine) const;
    /// Call it within the overlay's Controls page.
    void draw_controls(heddle::Engine& engine);

    /// Null unless one is under way.
    [[nodiscard]] const heddle::ModelLoad* load() const { return load_.get(); }
    [[nodiscard]] heddle::Origin origin() const { return shown_ ? shown_->model.origin : heddle::Origin{}; }
    /// Call it in each frame's update. It starts the clip, and places the file's camera and lights.
    void follow_model(heddle::Engine& engine);

private:
    struct Shown {
        std::filesystem::path path;
        heddle::Model model;
        heddle::Instances copies;
        heddle::Bounds bounds;  ///< Of all the copies.
        int clip;
        std::optional<float> held_seconds;
        int camera = -1;
        std::vector<std::pair<std::size_t, int>> tree = {};  ///< Nodes and their depths, parents first.
    };

    void show_loaded(heddle::Engine& engine);
    void show(heddle::Engine& engine, const heddle::ModelLoad& load);
    /// Tells the copies their clip and time. `from_seconds` is where the first starts, if it is not held.
    void play(float from_seconds) const;
    void draw_clips();
    void draw_cameras(heddle::Engine& engine);
    void draw_variants();
    void draw_nodes(heddle::Engine& engine);

    heddle::ModelOptions loading_;
    Clear clear_;
    Complain complain_;
    std::unique_ptr<heddle::ModelLoad> load_;
    bool must_load_ = false;
    ViewOptions options_;
    std::optional<Shown> shown_;
    std::shared_ptr<const heddle::Environment> environment_;
    std::optional<heddle::Camera> followed_;    ///< The file camera's last pose. Moving away stops following it.
    float exposure_ = 1;                        ///< The one that it last chose.
    bool keeps_camera_ = false;                 ///< Whether the load is of the same model.
    std::optional<heddle::Lighting> lighting_;  ///< As it last worked that out, without the user's changes.
};

}  // namespace cli
