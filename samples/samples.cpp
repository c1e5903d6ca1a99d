#include "samples.h"

namespace samples {

heddle::Engine::FrameCallback ocean(heddle::Engine& engine, const Options& options) {
    engine.add_scene_file("builtin:ocean.cu", {.count = options.count});
    return {};
}

heddle::Engine::FrameCallback wind(heddle::Engine& engine, const Options& options) {
    // The simulator takes long over a whole tunnel.
    engine.add_scene_file("builtin:wind.cu",
                          {.count = options.is_checked ? options.count.value_or(4096) : options.count});
    return {};
}

std::string_view starter_text() {
    // The build turns starter.cu into this literal.
    static constexpr const char* text = {
#include "starter.cu.inc"
    };
    return text;
}

std::span<const Sample> all() {
    static constexpr std::array list{
        Sample{"showcase", "Fountains of sparks, a herd of animated deer and a forest, all moved and culled by kernels",
               showcase},
        Sample{"particles", "Emitters, forces, colliders and every way to draw them, with a force of your own to edit",
               particles},
        Sample{"galaxy", "Two galaxies collide, by all-pairs gravity in plain and tuned kernels", galaxy},
        Sample{"fluid", "A dam breaks: water or spheres on the neighbour grid, to stir with the mouse", fluid},
        Sample{"transport", "Monte Carlo particles cross a slab, with a thread each and from a work queue", transport},
        Sample{"crowd", "A herd that a kernel steers, blending idle, walk and run; --model takes any animated glTF",
               crowd},
        Sample{"city", "Millions of buildings, props and walkers, at the cost of those that can be seen", city},
        Sample{"ocean", "Waves in one .cu file with no host code: a kernel writes a lit mesh", ocean},
        Sample{"wind", "A lattice Boltzmann wind tunnel in one .cu file, shown by volume, isosurface and streamlines",
               wind},
        Sample{"maze", "A small game: carry a lantern through a maze, collect gems and open gates", maze, true},
        Sample{"lab", "Pairs of kernels timed side by side: branches, coalescing, atomics, interop, the CPU and more",
               lab},
    };
    return list;
}

}  // namespace samples
