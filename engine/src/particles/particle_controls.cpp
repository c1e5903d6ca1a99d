// The public Particles.
#include "particles/particle_controls.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include <algorithm>

#include "particles/particle_system.h"

namespace heddle {
namespace {

void require_system(const detail::ParticleControls& controls, const std::string& attempt) {
    if (controls.system == nullptr)
        throw Error(Blame::input, attempt, "the particles have been removed, or their engine is gone",
                    "Add them again.");
}

}  // namespace

const std::vector<Particles::Page>& Particles::pages() const {
    require_system(*controls_, "use particles' buffers");
    controls_->are_pages_known = true;
    return controls_->pages;
}

ParticlesOptions& Particles::options() const {
    require_system(*controls_, "change particles");
    return controls_->options;
}

bool Particles::is_attached(std::size_t emitter) const {
    return controls_->system != nullptr && controls_->system->is_attached(emitter);
}

void Particles::burst(std::size_t emitter, std::size_t count) const {
    const std::vector<Emitter>& emitters = controls_->options.emitters;
    const std::string attempt = fmt::format("burst from emitter {}", emitter);
    require_system(*controls_, attempt);
    if (emitter >= std::min(emitters.size(), controls_->bursts.size()))
        throw Error(Blame::input, attempt, fmt::format("the system has {}", controls_->bursts.size()));
    const Emitter& source = emitters[emitter];
    if (particles::relaunches(source))
        throw Error(Blame::input, attempt, "all its particles are always alive",
                    "Give it a `rate`, which may be zero.");
    particles::validate(controls_->options);
    count = std::min(count, source.count);
    if (count == 0) return;

    auto& [list, total] = controls_->bursts[emitter];
    list.push_back({count, source.position, source.direction});
    total += count;
    // Later bursts would replace these particles in any case.
    for (; total - list.front().count >= source.count; list.pop_front()) total -= list.front().count;
}

}  // namespace heddle
