#pragma once

#include <heddle/panels.h>

#include "command_line.h"

namespace cli {

/// Whether its name is that of a scene file, a model or an environment.
bool can_open(const std::filesystem::path& file);

/// What the program is showing: a sample, a scene file or a model. Any of them can replace another in a running
/// engine. As a layer, it takes the files that are dropped on the window.
class Stage final : public heddle::Layer {
public:
    explicit Stage(const Request& request);

    /// Throws if the sample cannot be set up.
    void show(heddle::Engine& engine, const samples::Sample& sample, samples::Options options);
    // These are for a running engine. Errors go to `problem`.
    void offer(const samples::Sample& sample) { wanted_ = {&sample}; }
    /// A scene file, a model or an .hdr environment. Returns whether it was taken.
    bool offer(heddle::Engine& engine, const std::filesystem::path& path);

    void update(heddle::Engine& engine, heddle::Input& input, heddle::Canvas& canvas) override;
    /// The engine's two callbacks.
    void update_scene(heddle::Engine& engine, float dt);
    void run(heddle::Frame& frame) const;
    // Call these within the overlay's ImGui frame.
    void draw_controls(heddle::Engine& engine);
    void show_progress(heddle::Panels& panels);

    std::string name;
    std::string problem;
    Viewer viewer;

private:
    struct Wanted {
        const samples::Sample* sample = nullptr;
        bool is_announced = false;
    };

    void clear(heddle::Engine& engine, const std::string& new_name);
    void complain(const std::string& text);

    const Request& request_;
    Wanted wanted_;
    heddle::Engine::FrameCallback callback_;
    heddle::Engine::UpdateCallback update_;
    std::function<void(heddle::Engine&)> controls_;
    std::map<std::string, heddle::TunableValue> settings_before_;  ///< Those that the sample has changed.
    bool is_replaced_ = false;                                     ///< The panels have yet to be told.
};

}  // namespace cli
