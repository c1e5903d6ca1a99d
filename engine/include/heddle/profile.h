// Timings and statistics of recent frames. The engine changes its Timings in `step`, so read them on its thread.
#pragma once

#include <heddle/export.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace heddle {

enum class TimingKind {
    frame,    ///< Wall-clock time from one frame to the next.
    kernel,   ///< By CUDA events, or the host's clock on the CPU backend.
    pass,     ///< By GL timer queries.
    map,      ///< Interop: mapping buffers from GL for kernels, and unmapping them.
    program,  ///< From `Profiler::scope` or `add_time`.
};

/// The recent times of one kernel or pass, in milliseconds. Launches within one frame are added together.
/// A frame's times arrive a few frames late, so that measuring never waits for the GPU. In frames with many
/// launches, short work has a sample only every few frames, and a guarded kernel has a few a second: see
/// docs/profiler.md.
class HEDDLE_API Timing {
public:
    static constexpr std::size_t capacity = 600;
    /// Work counts as running until this many frames after its last launch or sample.
    static constexpr std::uint64_t max_age_frames = 20;

    /// What a kernel's samples are times of.
    enum class Basis {
        real,         ///< The fully optimised code, without guards.
        provisional,  ///< The guarded code, until the real time is known.
        checked,      ///< The guarded code, since the real time cannot be had.
    };

    /// How the CPU backend runs a kernel that is not a plain loop there. Such a time says nothing of a GPU's.
    enum class Emulation {
        none,
        fibers,     ///< It has barriers or warp operations, at which the CPU switches from thread to thread.
        simulator,  ///< Its PTX is interpreted.
    };

    Timing(std::string name, TimingKind kind) : name_(std::move(name)), kind_(kind) {}

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] TimingKind kind() const { return kind_; }
    /// How many items a kernel was last launched over.
    [[nodiscard]] std::uint64_t items() const { return items_; }
    /// The frame that the newest sample belongs to.
    [[nodiscard]] std::uint64_t last_frame() const { return last_frame_; }
    /// Whether it still runs, given `Engine::frames_drawn()`.
    [[nodiscard]] bool is_current(std::uint64_t frames_drawn) const {
        return total_ > 0 && frames_drawn <= last_run_ + max_age_frames;
    }

    [[nodiscard]] std::size_t size() const { return total_ < capacity ? total_ : capacity; }
    /// Oldest first; `index` is below `size()`.
    [[nodiscard]] float sample_ms(std::size_t index) const { return samples_[(total_ - size() + index) % capacity]; }
    /// These are 0 with no samples.
    [[nodiscard]] float now_ms() const { return total_ == 0 ? 0 : sample_ms(size() - 1); }
    [[nodiscard]] float median_ms() const { return percentile_ms(50); }
    [[nodiscard]] float p99_ms() const { return percentile_ms(99); }
    /// The median of the newest 30 samples, which follows a change sooner.
    [[nodiscard]] float recent_ms() const;
    /// Uses the nearest-rank method.
    [[nodiscard]] float percentile_ms(float percent) const;

    [[nodiscard]] Basis basis() const { return basis_; }
    /// Whether the times include guards, and so are longer than the kernel needs. If so, `why_checked` says why.
    [[nodiscard]] bool checked() const { return basis_ != Basis::real; }
    [[nodiscard]] const std::string& why_checked() const { return why_checked_; }
    /// The median before the kernel was last reloaded, or given another variant or block size. It is never provisional.
    struct Earlier {
        float median_ms;
        bool checked;
    };
    [[nodiscard]] const std::optional<Earlier>& before_edit() const { return before_edit_; }

    /// Discards the samples. Those from before `frame` that have yet to arrive are dropped too.
    void start_new_build(std::uint64_t frame);
    /// If the basis changes, this discards the samples likewise.
    void set_basis(std::uint64_t frame, Basis basis, std::string why = {});
    void note_run(std::uint64_t frame) {
        last_run_ = frame > last_run_ ? frame : last_run_;
        is_cleared_ = false;
    }
    void add(std::uint64_t frame, float elapsed_ms, std::uint64_t items = 0);
    void clear() {
        total_ = 0;
        is_cleared_ = true;
    }
    /// Whether it has not run since `Engine::clear_timings`, as the kernels of an earlier scene have not.
    [[nodiscard]] bool is_cleared() const { return is_cleared_ && total_ == 0; }

    Emulation emulation = Emulation::none;
    /// For one of Heddle's own kernels, its folder in cuda/kernels, such as "particles". Otherwise empty.
    std::string topic;

private:
    std::string name_;
    TimingKind kind_;
    std::array<float, capacity> samples_{};
    std::size_t total_ = 0;
    std::uint64_t last_frame_ = 0, last_run_ = 0;
    std::uint64_t items_ = 0;
    std::uint64_t first_frame_ = 0;
    Basis basis_ = Basis::real;
    bool is_cleared_ = false;
    std::string why_checked_;
    std::optional<Earlier> before_edit_;
};

/// Statistics of a recent frame. Figures that kernels produce arrive a few frames late.
struct Counts {
    std::uint64_t particles = 0;        ///< Including points.
    std::uint64_t points_splatted = 0;  ///< How many of those, and of models' points, kernels drew instead of GL.
    /// Raster::automatic's latest estimates of the time to draw the points each way. Zero until it has measured.
    float points_by_gl_ms = 0, points_by_kernels_ms = 0;
    std::uint64_t characters = 0;
    std::uint64_t skinned_vertices = 0;
    std::uint64_t stand_ins = 0;  ///< Characters shown at a coarser LOD, because the skinned pool was full.
    std::uint64_t objects = 0;    ///< Characters included.
    std::uint64_t objects_drawn = 0;
    std::uint64_t objects_drawn_late = 0;  ///< Of those, how many the second pass of occlusion culling drew.
    /// The culled objects, by the first test that each failed for the camera. A district is a node of the BVH, with up
    /// to 256 objects. Objects with `no_transform` are not counted.
    struct Culled {
        std::uint64_t in_outside_districts = 0, in_hidden_districts = 0, outside = 0, too_small = 0, hidden = 0;
    } culled;
    std::uint64_t triangles = 0;        ///< Of all objects, at full detail.
    std::uint64_t triangles_drawn = 0;  ///< Of the objects drawn, at their levels of detail.
    std::uint64_t shadow_triangles = 0;
    /// Over all views: the clusters (meshlets) that the compute rasteriser drew, and the triangles that it drew in
    /// tiles.
    std::uint64_t clusters_rasterised = 0, large_triangles = 0;
    float triangles_by_gl_ms = 0, triangles_by_kernels_ms = 0;  ///< As for points.
    std::uint64_t lists_grown = 0;           ///< How often a list of the rasteriser's overflowed in this scene.
    std::uint64_t host_bytes_per_frame = 0;  ///< Buffer contents that passed through the host.
    std::uint64_t reloads = 0;
    /// The guards' findings and missed barriers since the engine was made. Each place counts once a frame.
    std::uint64_t kernel_problems = 0;
    std::uint64_t gl_errors = 0;  ///< Since the engine was made. With Display::host they go to the program instead.
};

}  // namespace heddle
