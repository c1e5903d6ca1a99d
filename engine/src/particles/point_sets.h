#pragma once

#include <list>
#include <map>

#include "particles/particle_system.h"
#include "scene/counting_sort.h"

namespace heddle::particles {

/// Owns all that is drawn as points: the buffers that the user's kernels write, and the particle systems. It lists them
/// as batches, and depth-sorts the blended ones with a counting sort.
class PointSets : core::NonCopyable {
public:
    PointSets(interop::BufferManager& buffers, compute::Kernels& kernels, Tunables& tunables, unsigned seed)
        : buffers_(buffers), kernels_(kernels), tunables_(tunables), seed_(seed) {}

    Points add_points(const PointsOptions& options);
    Particles add_particles(const ParticlesOptions& options, const scene::Objects* objects);
    void remove(const Points& points);
    void remove(const Particles& particles);
    /// Throws unless they are of this scene.
    ParticleSystem& find(const Particles& particles, const std::string& attempt);
    void restart();
    [[nodiscard]] std::vector<Points> user_points() const;
    [[nodiscard]] std::vector<Particles> systems() const;

    /// Before a phase: lists the frame's `batches`. The caller may append others.
    void plan(float dt);
    /// Within the phase: moves particles. A system that is new or restarted is filled even if no time passes.
    void update();

    /// For blended batches. The first comes before the phase, and the second within it.
    void make_room_to_sort();
    void sort(const kernels::Projection& projection);

    /// The number of points, without those of appended batches.
    [[nodiscard]] std::uint64_t count() const { return count_; }

    std::vector<PointBatch> batches;

private:
    struct UserPoints {
        [[nodiscard]] Points handle() const {
            return {positions.buffer(), velocities ? velocities->buffer() : Buffer<float4>(), look};
        }

        interop::Pool<float4> positions;
        std::optional<interop::Pool<float4>> velocities;
        std::shared_ptr<PointLook> look;
    };

    interop::BufferManager& buffers_;
    compute::Kernels& kernels_;
    Tunables& tunables_;
    unsigned seed_;
    std::optional<ParticleScales> scales_;
    std::list<UserPoints> user_points_;  ///< Both lists are in the order added, and the maps find their entries.
    std::list<ParticleSystem> systems_;
    std::map<const PointLook*, std::list<UserPoints>::iterator> points_by_look_;
    std::map<const ParticleSystem*, std::list<ParticleSystem>::iterator> systems_by_address_;
    unsigned systems_added_ = 0;
    std::map<unsigned, scene::CountingSort> sorts_;  ///< By the id of a batch's buffer.
    compute::KernelState* bin_by_depth_ = nullptr;
    std::uint64_t count_ = 0;
};

}  // namespace heddle::particles
