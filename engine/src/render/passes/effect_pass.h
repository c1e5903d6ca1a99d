#pragma once

#include "gl/pass_context.h"
#include "render/targets.h"

namespace heddle::render {

/// Custom post-processing: runs each of the user's effect shaders over the HDR picture, before bloom and tone mapping.
class EffectPass {
public:
    explicit EffectPass(gl::PassContext& context) : context_(context) {}

    /// Throws if it does not build.
    std::weak_ptr<const void> add(const os::Path& file) {
        const os::Path path = std::filesystem::absolute(file).lexically_normal();
        context_.shaders.require_builds("effect.glsl", {}, {&path, 1});
        return effects_.emplace_back(std::make_shared<const os::Path>(path));
    }
    /// Returns whether it was one of these.
    bool remove(const void* effect) {
        const bool was_here = std::erase_if(effects_, [&](const auto& each) { return each.get() == effect; }) > 0;
        if (effects_.empty()) clear();
        return was_here;
    }
    void clear() {
        effects_.clear();
        source_ = {};
    }
    [[nodiscard]] bool empty() const { return effects_.empty(); }

    void run(const Targets& targets) {
        if (!source_ || targets.room != room_)
            source_ = gl::make_texture(gl_, "the picture before an effect", GL_RGBA16F, targets.room);
        room_ = targets.room;
        for (std::size_t i = 0; i < effects_.size(); ++i) {
            gl_.CopyImageSubData(targets.hdr.get(), GL_TEXTURE_2D, 0, 0, 0, 0, source_.get(), GL_TEXTURE_2D, 0, 0, 0, 0,
                                 room_.width, room_.height, 1);
            // Each place in the chain has its own program.
            context_.use("effect.glsl", {}, "// " + std::to_string(i) + '\n', {effects_[i].get(), 1});
            context_.bind_texture(gl::slot::source_unit, source_);
            context_.bind_texture(gl::slot::depth_unit, targets.depth());
            context_.fill(targets.hdr, GL_WRITE_ONLY, GL_RGBA16F, targets.size);
        }
    }

private:
    gl::PassContext& context_;
    gl::Api& gl_ = context_.gl;
    std::vector<std::shared_ptr<const os::Path>> effects_;
    gl::Object source_;
    Size room_;
};

}  // namespace heddle::render
