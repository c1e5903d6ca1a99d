// Each sample fills an engine's scene, and returns what to do in every frame.
#pragma once

#include <heddle/engine.h>

#include <optional>

namespace samples {

struct Options {
    std::optional<std::size_t> count;  ///< The scene's main quantity. The default suits the machine.
    unsigned seed = 1;
    bool full_size = false;  ///< Gives the CPU backend the counts that CUDA gets, to compare the two.
};

struct Sample {
    const char* name;
    const char* summary;
    heddle::Engine::FrameCallback (*set_up)(heddle::Engine&, const Options&);
};

std::span<const Sample> all();

heddle::Engine::FrameCallback showcase(heddle::Engine& engine, const Options& options);

heddle::Engine::FrameCallback ocean(heddle::Engine& engine, const Options& options);

heddle::Engine::FrameCallback lab(heddle::Engine& engine, const Options& options);

/// The scene that `heddle new` writes.
std::string_view starter_text();

}  // namespace samples
