#include "samples.h"

namespace samples {

heddle::Engine::FrameCallback ocean(heddle::Engine& engine, const Options& options) {
    engine.add_scene_file("builtin:ocean.cu", {.count = options.count});
    return {};
}

std::string_view starter_text() {
    // The build turns starter.cu into this literal.
    static constexpr const char* text = {
#include "starter.inc"
    };
    return text;
}

std::span<const Sample> all() {
    static constexpr std::array list{
        Sample{"showcase", "Fountains of sparks, a herd of animated deer and a forest, all moved and culled by kernels",
               showcase},
        Sample{"ocean", "Waves in one .cu file with no host code: a kernel writes a lit mesh", ocean},
        Sample{"lab", "Pairs of kernels timed side by side: branches, coalescing, atomics, interop, the CPU and more",
               lab},
    };
    return list;
}

}  // namespace samples
