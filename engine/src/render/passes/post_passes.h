#pragma once

#include "gl/pass_context.h"
#include "render/targets.h"

namespace heddle::render {

/// Post-processing, from the HDR picture to the one that is shown: bloom, tone mapping and FXAA. All are compute
/// passes, since a data-centre GPU runs fragment shaders on only a few of its multiprocessors.
class PostPasses {
public:
    PostPasses(gl::PassContext& context, Size room)
        : context_(&context),
          allocated_levels_(bloom_levels(room)),
          bloom_(gl::make_texture(context.gl, "the bloom", GL_RGBA16F, bloom_size(room, 0), allocated_levels_)),
          aliased_(gl::make_texture(context.gl, "the picture before anti-aliasing", GL_RGBA8, room)) {
        context.gl.TextureParameteri(bloom_.get(), GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_NEAREST);
    }

    /// When the picture's size has changed. See Targets::use.
    void clear() const {
        for (int level = 0; level < allocated_levels_; ++level)
            context_->gl.ClearTexImage(bloom_.get(), level, GL_RGBA, GL_FLOAT, nullptr);
    }

    /// Blurs the light that is too bright to show, down and up a mip chain. `tone_map` adds it.
    void bloom(const Targets& targets) {
        enum Job { threshold, downsample, upsample };
        const auto step = [&](Job job, const gl::Object& source, int from, int to) {
            context_->gl.Uniform1i(0, job);
            context_->gl.Uniform1i(1, from);
            const Size read = job == threshold ? targets.size : bloom_size(targets.size, from),
                       written = bloom_size(targets.size, to);
            context_->gl.Uniform4i(2, read.width, read.height, written.width, written.height);
            context_->bind_texture(gl::slot::source_unit, source);
            context_->fill(bloom_, GL_READ_WRITE, GL_RGBA16F, written, to);
        };
        const int levels = bloom_levels(targets.size);
        context_->use("bloom.glsl");
        step(threshold, targets.hdr, 0, 0);
        for (int level = 1; level < levels; ++level) step(downsample, bloom_, level - 1, level);
        for (int level = levels - 1; level > 0; --level) step(upsample, bloom_, level, level - 1);
    }

    /// If `for_anti_aliasing`, the result is left for `anti_alias`. Without `is_light`, colours are only encoded.
    void tone_map(const Targets& targets, float bloom_strength, bool for_anti_aliasing, bool is_light) {
        context_->use("tone_map.glsl");
        context_->gl.Uniform1f(0, bloom_strength);
        context_->gl.Uniform1i(1, for_anti_aliasing ? 1 : 0);
        context_->gl.Uniform1i(2, is_light ? 1 : 0);
        context_->bind_texture(gl::slot::source_unit, targets.hdr);
        context_->bind_texture(gl::slot::second_source_unit, bloom_);
        context_->fill(for_anti_aliasing ? aliased_ : targets.shown, GL_WRITE_ONLY, GL_RGBA8, targets.size);
    }

    void anti_alias(const Targets& targets) {
        context_->use("fxaa.glsl");
        context_->bind_texture(gl::slot::source_unit, aliased_);
        context_->bind_texture(gl::slot::second_source_unit, targets.hdr);
        context_->fill(targets.shown, GL_WRITE_ONLY, GL_RGBA8, targets.size);
    }

private:
    static Size bloom_size(Size picture, int level) {
        return {std::max((picture.width + 1) / 2 >> level, 1), std::max((picture.height + 1) / 2 >> level, 1)};
    }
    /// The last level is some 30 texels across, so the glow is the same share of a picture of any size.
    static int bloom_levels(Size picture) { return std::max(gl::levels_for(bloom_size(picture, 0)) - 4, 1); }

    gl::PassContext* context_;
    int allocated_levels_;
    gl::Object bloom_, aliased_;
};

}  // namespace heddle::render
