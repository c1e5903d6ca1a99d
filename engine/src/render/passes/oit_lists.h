#pragma once

#include <functional>

#include "gl/pass_context.h"

namespace heddle::render {

/// Order-independent transparency (OIT) with per-pixel linked lists. Blended surfaces and sprites append their
/// fragments (shaders/include/oit_lists.glsl), and a compute pass sorts each list and blends it over the HDR picture.
///
/// The lists have a fixed amount of room. The host waits for their count, and if they overflowed, draws the picture in
/// bands.
class OitLists {
public:
    OitLists(gl::PassContext& context, Size room);

    struct Features {
        bool has_glass, writes_transmittance;
    };
    /// `draw_fragments` may be called many times. `picture` is what the bound framebuffer holds, and has that `size`.
    void draw(const gl::Object& picture, Size size, const std::function<void()>& draw_fragments, Features features);

    /// See shaders/include/transmittance.glsl. It is from the last `draw` that was asked to write it.
    [[nodiscard]] const gl::Object& transmittances() const { return transmittances_; }

private:
    /// Returns how many nodes those rows' fragments need.
    std::size_t fill_lists(int2 rows, const std::function<void()>& draw_fragments);
    void resolve(int2 rows, const gl::Object& picture, Features features);

    gl::PassContext& context_;
    gl::Api& gl_ = context_.gl;
    Size room_, size_;
    std::size_t capacity_, last_count_ = 0;  ///< In nodes.
    gl::Object heads_, nodes_, count_, transmittances_, opaque_;
};

}  // namespace heddle::render
