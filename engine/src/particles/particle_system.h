#pragma once

#include "particles/particle_controls.h"
#include "particles/particle_options.h"
#include "particles/point_batch.h"
#include "particles/surface_sampler.h"
#include "scene/anchor.h"

namespace heddle::particles {

/// A GPU particle system with a fixed time step. Each emitter has a ring of slots, and the slots are split into pages,
/// which are separate buffers. particles/particles.cu emits and moves them. The host's work grows with the number of
/// emitters and pages, and never with the number of particles.
class ParticleSystem : core::NonCopyable {
public:
    /// 1 GiB of positions, well under the limit on a shared buffer.
    static constexpr std::size_t page_particles = std::size_t{1} << 26U;

    /// `objects` is null if the scene has none. Throws if the options are not valid or there is no room.
    ParticleSystem(interop::BufferManager& buffers, compute::Kernels& kernels, const ParticleScales& scales,
                   const scene::Objects* objects, const ParticlesOptions& options, unsigned seed);
    ~ParticleSystem();

    [[nodiscard]] bool is_attached(std::size_t emitter) const {
        return emitter < emitters_.size() && emitters_[emitter].anchor;
    }
    [[nodiscard]] Particles handle() const { return Particles(controls_); }
    [[nodiscard]] std::size_t count() const;
    void restart();
    /// Between frames. Null detaches it.
    void attach(std::size_t emitter, std::unique_ptr<scene::Anchor> anchor, const std::string& attempt);

    /// Before a phase: applies changed options, counts the frame's steps, and adds a batch for each page. A system
    /// with nothing alive and no birth due sleeps instead: it has no batch, and no kernel runs.
    void plan(float dt, std::vector<PointBatch>& batches);
    /// Within the phase: takes those steps. If `fuses`, it may leave the last step's move to the splatter, which moves
    /// and draws in one kernel. Returns whether it did.
    bool update(bool fuses);

    /// Calls `launch(step)` for each emitter's run in the page, for the step that is under way.
    template <class Launch>
    void each_run(std::size_t page, const Launch& launch) {
        for (const Run& run : pages_[page].runs) launch(step_of(pages_[page], run));
    }

private:
    /// The slots of one emitter within one page.
    struct Run {
        std::size_t emitter, first_in_page, first_in_emitter, count;
    };
    struct Page {
        std::optional<interop::Pool<float4>> positions, velocities;
        std::optional<interop::Pool<uint4>> packed;
        std::vector<Run> runs;
    };
    struct EmitterState {
        std::size_t slots;
        std::optional<SurfaceSampler> surface = {};
        std::unique_ptr<scene::Anchor> anchor = {};
        std::optional<interop::Pool<Transform>> carrier = {};  ///< With `anchor`: see Source::carrier.
        bool has_trail = false;  ///< Whether it was already there in the last frame, and so has moved from there.
        detail::Source source = {};
        double owed_births = 0;
        std::size_t next_slot = 0;
        double relaunched_slots = 0;
    };

    void check_options() const;
    void make_pages(std::size_t count);
    bool sleep_if_spent();
    void start();
    void follow_anchor(EmitterState& state) const;
    void begin_step(unsigned steps_left, unsigned steps);
    void emit(std::size_t emitter, std::size_t births);
    void emit_burst(std::size_t emitter, const detail::ParticleControls::WantedBurst& burst);
    void move();
    [[nodiscard]] ParticleStep step_of(const Page& page, const Run& run) const;
    [[nodiscard]] unsigned seed_of(std::size_t emitter) const;

    interop::BufferManager& buffers_;
    compute::Kernels& kernels_;
    const ParticleScales& scales_;
    std::shared_ptr<detail::ParticleControls> controls_;
    ParticlesOptions& options_;
    unsigned seed_;
    std::optional<detail::PackedScales> packing_;
    compute::KernelState &start_, &emit_, &move_, &steer_;
    std::vector<EmitterState> emitters_;  ///< By emitter.
    std::vector<Page> pages_;

    bool is_started_ = false;
    double time_ = 0;           ///< At the end of the last step.
    double ahead_seconds_ = 0;  ///< Its lead on the scene's time, after this frame's steps.
    std::optional<double> last_birth_time_;
    float longest_life_seconds_ = 0;
    unsigned steps_taken_ = 0, steps_due_ = 0;
    ParticleStep forces_{};
};

}  // namespace heddle::particles
