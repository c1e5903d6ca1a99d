// Each sample fills an engine's scene, and returns what to do in every frame.
#pragma once

#include <heddle/engine.h>

#include <optional>

namespace samples {

struct Options {
    std::optional<std::size_t> count;  ///< The scene's main quantity. The default suits the machine.
    unsigned seed = 1;
    std::filesystem::path model = {};  ///< For the crowd.
    bool full_size = false;            ///< Gives the CPU backend the counts that CUDA gets, to compare the two.
    bool is_checked = false;           ///< It is for `heddle check`, which has to simulate whole blocks.
    /// If set, it takes a function that draws ImGui widgets of the sample's own, on the Controls page.
    std::function<void(std::function<void(heddle::Engine&)>)> add_controls = {};
    heddle::ModelOptions loading = {};  ///< For `model`.
    /// If set, it takes the sample's update callback, for `Engine::step`.
    std::function<void(heddle::Engine::UpdateCallback)> set_update = {};
};

struct UsualCounts {
    std::size_t on_gpu, on_cpu, in_software;  ///< The last is for software GL, on either backend, and for a check.
};

inline bool is_small(const heddle::Engine& engine, const Options& options) {
    return engine.info().software_gl || options.is_checked;
}

inline std::size_t by_machine(const heddle::Engine& engine, const Options& options, const UsualCounts& counts) {
    if (is_small(engine, options)) return counts.in_software;
    return engine.info().backend == heddle::Backend::cpu && !options.full_size ? counts.on_cpu : counts.on_gpu;
}

struct Sample {
    const char* name;
    const char* summary;
    heddle::Engine::FrameCallback (*set_up)(heddle::Engine&, const Options&);
    bool is_game = false;  ///< If so, the overlay starts hidden.
};

std::span<const Sample> all();

heddle::Engine::FrameCallback showcase(heddle::Engine& engine, const Options& options);
heddle::Engine::FrameCallback particles(heddle::Engine& engine, const Options& options);
heddle::Engine::FrameCallback galaxy(heddle::Engine& engine, const Options& options);
heddle::Engine::FrameCallback fluid(heddle::Engine& engine, const Options& options);
heddle::Engine::FrameCallback transport(heddle::Engine& engine, const Options& options);
heddle::Engine::FrameCallback crowd(heddle::Engine& engine, const Options& options);
heddle::Engine::FrameCallback city(heddle::Engine& engine, const Options& options);
heddle::Engine::FrameCallback ocean(heddle::Engine& engine, const Options& options);
heddle::Engine::FrameCallback wind(heddle::Engine& engine, const Options& options);
heddle::Engine::FrameCallback maze(heddle::Engine& engine, const Options& options);
heddle::Engine::FrameCallback lab(heddle::Engine& engine, const Options& options);

/// The scene that `heddle new` writes.
std::string_view starter_text();

}  // namespace samples
