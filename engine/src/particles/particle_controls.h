#pragma once

#include <heddle/particles.h>

#include <deque>

namespace heddle::particles {
class ParticleSystem;
}

namespace heddle::detail {

/// What a particle system shares with its public handles.
struct ParticleControls {
    struct WantedBurst {
        std::size_t count;
        float3 position, direction;
    };
    /// The bursts that one emitter has been asked for since its last step.
    struct WantedBursts {
        std::deque<WantedBurst> list;
        std::size_t total = 0;
    };

    ParticlesOptions options;
    std::vector<WantedBursts> bursts;  ///< By emitter.
    std::vector<Particles::Page> pages = {};
    particles::ParticleSystem* system = nullptr;  ///< Null once it has been removed.
    bool are_pages_known = false;                 ///< If so, the program may bring particles to life in them.
};

}  // namespace heddle::detail
