#include "systems/particles.h"

#include <fmt/core.h>
#include <heddle/error.h>

namespace heddle::systems {
namespace {

/// 1 GiB of positions, well under the limit on a shared buffer.
constexpr std::size_t page_particles = std::size_t{1} << 26U;

}  // namespace

Points ParticleSystems::add_points(const PointsOptions& options) {
    const std::string name = fmt::format("{} points", options.count);
    exchange_.require_room(0, static_cast<double>(options.count) * sizeof(float4), name);
    clouds_.push_back({{exchange_, name, interop::Role::to_gl, options.count}, options.look});
    return Points(clouds_.back().positions.buffer());
}

Particles ParticleSystems::add_particles(const ParticlesOptions& options) {
    if (!(options.life_seconds > 0)) throw Error(Blame::input, "add particles", "`life_seconds` must be above zero");
    const double half_bytes = static_cast<double>(options.count) * sizeof(float4);
    exchange_.require_room(half_bytes, half_bytes, fmt::format("{} particles", options.count));
    start_ = &kernels_.load_own("particles.cu", "start_particles");
    move_ = &kernels_.load_own("particles.cu", "move_particles");

    const kernels::Emitter emitter{options.origin, options.radius, options.speed, std::cos(options.spread_radians),
                                   options.life_seconds};
    const unsigned seed = seed_ * 7919 + static_cast<unsigned>(pages_.size());
    std::vector<Page> pages;
    for (std::size_t first = 0; first < options.count; first += page_particles) {
        const std::size_t count = std::min(page_particles, options.count - first);
        pages.push_back({{exchange_, "particle positions", interop::Role::to_gl, count},
                         {exchange_, "particle velocities", interop::Role::compute, count},
                         emitter,
                         seed,
                         static_cast<unsigned>(first)});
    }

    Particles particles;
    for (const Page& page : pages) {
        pages_.push_back(page);
        clouds_.push_back({page.positions, options.look});
        particles.pages.push_back({page.positions.buffer(), page.velocities.buffer()});
    }
    return particles;
}

void ParticleSystems::restart() {
    for (Page& page : pages_) page.started = false;
}

void ParticleSystems::update(float dt) {
    for (Page& page : pages_) {
        if (page.started && dt == 0) continue;
        page.steps = page.started ? page.steps + 1 : 0;
        const kernels::ParticleArgs args{
            page.positions.out(), page.velocities.out(), page.emitter, page.seed, page.first, page.steps, dt};
        if (!std::exchange(page.started, true)) kernels_.run(*start_, page.positions.size(), args);
        if (dt != 0) kernels_.run(*move_, page.positions.size(), args);
    }
}

}  // namespace heddle::systems
