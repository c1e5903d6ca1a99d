#pragma once

#include <optional>
#include <vector>

#include "gl/pass_context.h"
#include "render/targets.h"

namespace heddle::render {

/// One of the pictures that a frame is drawn as. The first is plain, and any others are jittered.
struct Sample {
    bool is_accumulated = false;  ///< False if the plain picture is all that there is.
    bool is_last = true;
    std::optional<float2> jitter = {};  ///< In pixels.
};

/// Averages a frame's samples, or those of many frames of a still view (shaders/passes/supersample.glsl).
class Supersampler {
public:
    Supersampler(gl::PassContext& context, Size size)
        : context_(context),
          plain_(gl::make_texture(gl_, "the picture before supersampling", GL_RGBA8, size)),
          sums_(gl::make_texture(gl_, "the sum of samples", GL_RGBA32F, size)),
          change_(gl::make_buffer(gl_, "whether the picture has changed", sizeof(unsigned))) {}

    /// The next frame's samples: `side` x `side` of them or, if `side` is 1, one more while the picture stays the same.
    std::vector<Sample> next_samples(int side) {
        constexpr int samples_to_refine = 32;
        refines_ = side == 1;
        if (!refines_) count_ = 0;
        const int end = !refines_ ? side * side : is_still_ ? std::min(count_ + 1, samples_to_refine) : 0;
        std::vector<Sample> samples{{true, false}};
        // The R2 sequence spreads any number of samples evenly over a pixel.
        for (int i = count_; i < end; ++i) {
            const float2 place = float2{0.7548777F, 0.5698403F} * static_cast<float>(i) + float2{0.3F, 0.1F};
            samples.push_back({true, false, float2{fract(place.x), fract(place.y)} - 0.5F});
        }
        samples.back().is_last = true;
        return samples;
    }

    /// Takes in `targets.shown`, and after the last sample replaces it with the mean.
    void accumulate(const Targets& targets, const Sample& sample) {
        context_.use("supersample.glsl");
        context_.bind_texture(gl::slot::source_unit, plain_);
        context_.bind_storage(gl::slot::output_block, change_.get());
        gl_.BindImageTexture(gl::slot::sums_image, sums_.get(), 0, GL_FALSE, 0, GL_READ_WRITE, GL_RGBA32F);
        if (sample.jitter) {
            run(Job::add, targets);
            ++count_;
        } else {
            is_still_ = std::exchange(has_plain_, true) && refines_ && !has_changed(targets);
            if (!is_still_) run(Job::restart, targets);
            if (!is_still_) count_ = 0;
            gl_.CopyImageSubData(targets.shown.get(), GL_TEXTURE_2D, 0, 0, 0, 0, plain_.get(), GL_TEXTURE_2D, 0, 0, 0,
                                 0, targets.size.width, targets.size.height, 1);
        }
        if (sample.is_last) run(Job::show, targets);
    }

private:
    enum class Job { restart, compare, add, show };

    void run(Job job, const Targets& targets) const {
        gl_.Uniform1i(0, static_cast<GLint>(job));
        gl_.Uniform1f(1, static_cast<float>(count_));
        context_.fill(targets.shown, GL_READ_WRITE, GL_RGBA8, targets.size);
    }

    /// It waits for GL.
    [[nodiscard]] bool has_changed(const Targets& targets) const {
        unsigned changed = 0;
        gl_.NamedBufferSubData(change_.get(), 0, sizeof(changed), &changed);
        run(Job::compare, targets);
        gl_.MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
        gl_.GetNamedBufferSubData(change_.get(), 0, sizeof(changed), &changed);
        return changed != 0;
    }

    gl::PassContext& context_;
    gl::Api& gl_ = context_.gl;
    gl::Object plain_, sums_, change_;
    int count_ = 0;
    bool refines_ = false, has_plain_ = false, is_still_ = false;
};

}  // namespace heddle::render
