#include "particles/particle_system.h"

#include <fmt/core.h>
#include <heddle/error.h>
#include <heddle/random.h>

#include <cmath>

#include "kernels/particles/particles_args.h"
#include "scene/counting_sort.h"

namespace heddle::particles {

ParticleSystem::ParticleSystem(interop::BufferManager& buffers, compute::Kernels& kernels, const ParticleScales& scales,
                               const scene::Objects* objects, const ParticlesOptions& options, unsigned seed)
    : buffers_(buffers),
      kernels_(kernels),
      scales_(scales),
      controls_(std::make_shared<detail::ParticleControls>(detail::ParticleControls{options, {}})),
      options_(controls_->options),
      seed_(seed),
      start_(kernels.load_own("particles/particles.cu", "start_particles")),
      emit_(kernels.load_own("particles/particles.cu", "emit_particles")),
      move_(kernels.load_own("particles/particles.cu", "move_particles")),
      steer_(kernels.load_own("particles/particles.cu", "steer_particles")) {
    validate(options);
    PointMaterial::of(options.look);
    if (options.packing) packing_ = scales_of(*options.packing);
    double count = 0;
    for (const Emitter& emitter : options.emitters) count += static_cast<double>(emitter.count);
    const std::string what = fmt::format("{:.0f} particles", count);
    // Drawing may later need the velocities in GL, and room to sort.
    buffers.require_room(options.look.style == PointStyle::blended ? count * scene::CountingSort::bytes_for(1, 0) : 0,
                         count * sizeof(float4) * (packing_ ? 1 : 2), what);

    for (const Emitter& emitter : options.emitters) {
        if (emitter.count > 0xFFFFFFFFU)
            throw Error(Blame::input, "make room for " + what, "an emitter can have at most 4294967295",
                        "Add more emitters.");
        EmitterState& state = emitters_.emplace_back(EmitterState{emitter.count});
        // That is more than a step's births, unless lives last only a few steps.
        const std::size_t sample_count =
            std::clamp<std::size_t>(emitter.count / 8, std::min<std::size_t>(emitter.count, 4096), 1U << 20U);
        if (emitter.surface) state.surface.emplace(buffers, kernels, objects, *emitter.surface, sample_count);
    }
    make_pages(static_cast<std::size_t>(count));
    controls_->bursts.resize(emitters_.size());
    controls_->system = this;
}

ParticleSystem::~ParticleSystem() {
    controls_->system = nullptr;
    std::ranges::fill(controls_->pages, Particles::Page{});
}

void ParticleSystem::make_pages(std::size_t count) {
    for (std::size_t first = 0; first < count; first += page_particles) {
        const std::size_t size = std::min(page_particles, count - first);
        Page& page = pages_.emplace_back();
        if (packing_) {
            page.packed.emplace(buffers_, "packed particles", interop::Role::to_gl, size);
        } else {
            page.positions.emplace(buffers_, "particle positions", interop::Role::to_gl, size);
            // Outside shared mode a buffer that GL reads is held twice, so velocities go there only when it needs them.
            page.velocities.emplace(buffers_, "particle velocities", interop::Role::compute, size);
        }
        controls_->pages.push_back(page.packed
                                       ? Particles::Page{{}, {}, page.packed->buffer()}
                                       : Particles::Page{page.positions->buffer(), page.velocities->buffer(), {}});
        for (std::size_t e = 0, start = 0; e < emitters_.size(); start += emitters_[e++].slots) {
            const std::size_t from = std::max(first, start), to = std::min(first + size, start + emitters_[e].slots);
            if (from < to) page.runs.push_back({e, from - first, from - start, to - from});
        }
    }
}

std::size_t ParticleSystem::count() const {
    std::size_t count = 0;
    for (const EmitterState& state : emitters_) count += state.slots;
    return count;
}

void ParticleSystem::restart() {
    if (std::exchange(is_started_, false))
        std::ranges::fill(controls_->bursts, detail::ParticleControls::WantedBursts{});
}

void ParticleSystem::attach(std::size_t emitter, std::unique_ptr<scene::Anchor> anchor, const std::string& attempt) {
    if (emitter >= emitters_.size())
        throw Error(Blame::input, attempt, fmt::format("there is no emitter {}", emitter),
                    fmt::format("Use an index below {}.", emitters_.size()));
    EmitterState& state = emitters_[emitter];
    if (anchor && state.surface)
        throw Error(Blame::input, attempt, "that emitter already follows its `surface`", "Give it another shape.");
    if (anchor && !state.carrier) state.carrier.emplace(buffers_, "an emitter's carrier", interop::Role::compute, 2);
    state.anchor = std::move(anchor);
    state.has_trail = false;
}

void ParticleSystem::follow_anchor(EmitterState& state) const {
    const Transform* now = state.anchor->pool().in(state.anchor->index(), 1).data;
    Transform* kept = state.carrier->out().data;
    buffers_.device().copy(kept, state.has_trail && is_started_ ? kept + 1 : now, sizeof(Transform));
    buffers_.device().copy(kept + 1, now, sizeof(Transform));
}

void ParticleSystem::check_options() const {
    validate(options_);
    const auto is_kept = [](const Emitter& emitter, const EmitterState& state) {
        return emitter.count == state.slots &&
               (state.surface ? emitter.surface && state.surface->is_of(*emitter.surface) : !emitter.surface);
    };
    if (!std::ranges::equal(options_.emitters, emitters_, is_kept) ||
        options_.packing.has_value() != packing_.has_value()) {
        throw Error(Blame::input, "change a particle system",
                    "its packing, and its emitters' number, counts and surfaces are fixed", "Add another system.");
    }
}

bool ParticleSystem::sleep_if_spent() {
    const double end = time_ + double{options_.step_seconds} * steps_due_;
    // The margin covers the rounding of ages, and drawing a step behind.
    const double lasts = 1.1 * longest_life_seconds_ + 2 * options_.step_seconds;
    bool is_spent = is_started_ && !options_.kernel && !controls_->are_pages_known &&
                    (!last_birth_time_ || time_ - *last_birth_time_ > lasts);
    for (std::size_t e = 0; is_spent && e < emitters_.size(); ++e) {
        const Emitter& emitter = options_.emitters[e];
        is_spent = emitter.rate.value_or(0) == 0 && !relaunches(emitter) && controls_->bursts[e].total == 0 &&
                   bursts_between(emitter, time_, end + options_.step_seconds) == 0;
    }
    for (const Page& page : pages_) {
        for (const auto* pool : {&page.positions, &page.velocities}) {
            if (*pool) (*pool)->storage().is_dormant = is_spent;
        }
        if (page.packed) page.packed->storage().is_dormant = is_spent;
    }
    if (!is_spent) return false;
    for (EmitterState& state : emitters_) state.has_trail = false;
    time_ = end;
    steps_taken_ += std::exchange(steps_due_, 0);
    return true;
}

void ParticleSystem::plan(float dt, std::vector<PointBatch>& batches) {
    check_options();
    if (packing_) packing_->aging = 2 / (options_.emitters[0].life_seconds.x + options_.emitters[0].life_seconds.y);
    // The margin keeps rounding from putting a step in the frame before its own.
    const double step = options_.step_seconds, margin = 1e-3;
    if (!is_started_) ahead_seconds_ = -std::round(options_.warm_up_seconds / step) * step;
    const double due = std::clamp(std::ceil((dt - ahead_seconds_) / step - margin), 0.0, 1e5);
    steps_due_ = static_cast<unsigned>(due);
    ahead_seconds_ = std::max(ahead_seconds_ + due * step - dt, -margin * step);

    const PointMaterial material = PointMaterial::of(options_.look);
    if (sleep_if_spent()) return;
    const auto lead_seconds = static_cast<float>(ahead_seconds_ > margin * step ? -ahead_seconds_ : 0);
    for (std::size_t index = 0; index < pages_.size(); ++index) {
        const Page& page = pages_[index];
        batches.push_back({.points = page.packed ? &page.packed->storage() : &page.positions->storage(),
                           .count = static_cast<unsigned>(page.packed ? page.packed->size() : page.positions->size()),
                           .material = material,
                           .velocities = page.packed ? nullptr : &page.velocities->storage(),
                           .scales = packing_,
                           .is_mortal = true,
                           .lead_seconds = lead_seconds,
                           .mover = this,
                           .page = index});
    }
}

unsigned ParticleSystem::seed_of(std::size_t emitter) const {
    return Random(seed_, static_cast<unsigned>(emitter)).bits();
}

ParticleStep ParticleSystem::step_of(const Page& page, const Run& run) const {
    const EmitterState& state = emitters_[run.emitter];
    ParticleStep step = forces_;
    step.count = static_cast<unsigned>(run.count);
    if (page.packed) {
        step.packed = page.packed->out(run.first_in_page, run.count);
        step.scales = *packing_;
    } else {
        step.positions = page.positions->out(run.first_in_page, run.count);
        step.velocities = page.velocities->out(run.first_in_page, run.count);
    }
    step.source = state.source;
    if (state.surface) step.source.surface = state.surface->samples.in();
    if (state.anchor) step.source.carrier = state.carrier->in();
    step.seed = seed_of(run.emitter);
    step.number = steps_taken_;
    step.first = static_cast<unsigned>(run.first_in_emitter);
    step.relaunch_below = static_cast<unsigned>(state.relaunched_slots);
    if (const detail::BufferBytes& heights = options_.heights.bytes(); heights.size > 0) {
        step.heights = buffers_.span<const float>(interop::storage_of(heights), interop::range_of(heights));
        step.height_columns = static_cast<unsigned>(options_.height_columns);
    }
    return step;
}

void ParticleSystem::start() {
    time_ = 0;
    last_birth_time_.reset();
    longest_life_seconds_ = 0;
    forces_ = describe_forces(options_, scales_, time_);
    for (std::size_t e = 0; e < emitters_.size(); ++e) {
        EmitterState& state = emitters_[e];
        const Emitter& emitter = options_.emitters[e];
        state.source = describe_source(emitter, scales_);
        state.owed_births = 1e-3;  // So that rounding does not hold back a birth that is just due.
        state.next_slot = 0;
        state.relaunched_slots = relaunches(emitter) && is_ballistic(options_) ? static_cast<double>(state.slots) : 0;
        if (relaunches(emitter)) last_birth_time_ = 0;
        longest_life_seconds_ = std::max(longest_life_seconds_, emitter.life_seconds.y);
    }
    for (std::size_t page = 0; page < pages_.size(); ++page)
        each_run(page, [&](const ParticleStep& step) { kernels_.run(start_, step.count, step); });
    is_started_ = true;
}

void ParticleSystem::emit(std::size_t emitter, std::size_t births) {
    if (births == 0) return;
    EmitterState& state = emitters_[emitter];
    last_birth_time_ = time_;
    for (const Page& page : pages_) {
        for (const Run& run : page.runs) {
            if (run.emitter != emitter) continue;
            // A launch takes under 2^31 items, and all but the first of these are rare.
            for (std::size_t done = 0; done < births; done += 16 * page_particles) {
                const std::size_t count = std::min(births - done, 16 * page_particles);
                kernels_.run(
                    emit_, count,
                    kernels::EmitArgs{step_of(page, run), static_cast<unsigned>((state.next_slot + done) % state.slots),
                                      static_cast<unsigned>(count), static_cast<unsigned>(state.slots)});
            }
        }
    }
    state.next_slot = (state.next_slot + births) % state.slots;
}

// A burst leaves from one place, however far its emitter has just moved.
void ParticleSystem::emit_burst(std::size_t emitter, const detail::ParticleControls::WantedBurst& burst) {
    detail::Source& source = emitters_[emitter].source;
    const detail::Source moving = source;
    source.position = burst.position;
    source.direction = normalize(burst.direction);
    source.moved = {};
    source.carrier_lag = {};
    emit(emitter, burst.count);
    source = moving;
}

void ParticleSystem::begin_step(unsigned steps_left, unsigned steps) {
    const double start = std::exchange(time_, time_ + options_.step_seconds);
    forces_ = describe_forces(options_, scales_, start);
    ++steps_taken_;
    const bool is_warm = start > options_.warm_up_seconds - options_.step_seconds / 2;
    for (std::size_t e = 0; e < emitters_.size(); ++e) {
        EmitterState& state = emitters_[e];
        const Emitter& emitter = options_.emitters[e];
        const auto slots = static_cast<double>(state.slots);
        // A moved emitter is interpolated over the frame's steps, so that it leaves a trail and not puffs.
        const float3 from = std::exchange(state.has_trail, true) ? state.source.position : emitter.position;
        const float3 moved = (emitter.position - from) / static_cast<float>(steps_left);
        state.source = describe_source(emitter, scales_);
        state.source.position -= moved * static_cast<float>(steps_left - 1);
        if (!state.surface) state.source.moved = moved;
        state.source.carrier_lag = float2{static_cast<float>(steps_left - 1), 1} / static_cast<float>(steps);
        longest_life_seconds_ = std::max(longest_life_seconds_, emitter.life_seconds.y);

        if (relaunches(emitter)) {
            last_birth_time_ = time_;
            // Slots come into use at the rate at which they will later fall free.
            const double mean_life = (emitter.life_seconds.x + emitter.life_seconds.y) / 2;
            state.relaunched_slots =
                std::min(state.relaunched_slots + slots * options_.step_seconds / mean_life, slots);
            continue;
        }
        state.relaunched_slots = 0;
        const double owed = state.owed_births + emitter.rate.value_or(0) * (time_ - start);
        state.owed_births = owed - std::floor(owed);
        emit(e, static_cast<std::size_t>(std::min(owed, slots)));
        const auto scheduled = static_cast<std::size_t>(std::min(bursts_between(emitter, start, time_), slots));
        emit_burst(e, {scheduled, emitter.position, emitter.direction});
        if (!is_warm || controls_->bursts[e].total == 0) continue;
        for (const auto& burst : std::exchange(controls_->bursts[e], {}).list) emit_burst(e, burst);
    }
}

void ParticleSystem::move() {
    const std::shared_ptr<detail::KernelState> own = options_.kernel ? options_.kernel->state().lock() : nullptr;
    if (options_.kernel && !own)
        throw Error(Blame::input, "move particles", "their `kernel` was never loaded, or its engine is gone");
    compute::KernelState& kernel = own ? *own : is_ballistic(options_) && !packing_ ? move_ : steer_;
    for (std::size_t page = 0; page < pages_.size(); ++page)
        each_run(page, [&](const ParticleStep& step) { kernels_.run(kernel, step.count, step); });
}

bool ParticleSystem::update(bool fuses) {
    check_options();  // The frame's callback may have changed them.
    if (!is_started_) steps_taken_ = 0;
    for (std::size_t e = 0; e < emitters_.size() && (steps_due_ > 0 || !is_started_); ++e) {
        if (emitters_[e].surface) emitters_[e].surface->sample(~seed_of(e), steps_taken_);
        if (emitters_[e].anchor) follow_anchor(emitters_[e]);
    }
    if (!is_started_) start();
    const unsigned steps = std::exchange(steps_due_, 0);
    for (unsigned left = steps; left > 0; --left) {
        begin_step(left, steps);
        if (left == 1 && fuses && !options_.kernel && options_.colliders.empty()) return true;
        move();
    }
    return false;
}

}  // namespace heddle::particles
