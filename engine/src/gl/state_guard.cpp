#include "gl/state_guard.h"

#include <span>

namespace heddle::gl {
namespace {

struct Target {
    GLenum target, binding;
};

/// The last target needs ARB_indirect_parameters.
constexpr std::array<Target, 7> buffer_targets{{{GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING},
                                                {GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING},
                                                {GL_DRAW_INDIRECT_BUFFER, GL_DRAW_INDIRECT_BUFFER_BINDING},
                                                {GL_PIXEL_PACK_BUFFER, GL_PIXEL_PACK_BUFFER_BINDING},
                                                {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING},
                                                {GL_QUERY_BUFFER, GL_QUERY_BUFFER_BINDING},
                                                {GL_PARAMETER_BUFFER_ARB, GL_PARAMETER_BUFFER_BINDING_ARB}}};
constexpr std::array<Target, 6> texture_targets{{{GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D},
                                                 {GL_TEXTURE_3D, GL_TEXTURE_BINDING_3D},
                                                 {GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY},
                                                 {GL_TEXTURE_BUFFER, GL_TEXTURE_BINDING_BUFFER},
                                                 {GL_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP},
                                                 {GL_TEXTURE_CUBE_MAP_ARRAY, GL_TEXTURE_BINDING_CUBE_MAP_ARRAY}}};
// clang-format off
constexpr std::array<GLenum, 27> capabilities{
    GL_CULL_FACE, GL_DEPTH_TEST, GL_DEPTH_CLAMP, GL_STENCIL_TEST, GL_DITHER, GL_FRAMEBUFFER_SRGB, GL_COLOR_LOGIC_OP,
    GL_PROGRAM_POINT_SIZE, GL_TEXTURE_CUBE_MAP_SEAMLESS, GL_RASTERIZER_DISCARD, GL_PRIMITIVE_RESTART,
    GL_POLYGON_OFFSET_FILL, GL_POLYGON_OFFSET_LINE, GL_LINE_SMOOTH, GL_POLYGON_SMOOTH,
    GL_SAMPLE_ALPHA_TO_COVERAGE, GL_SAMPLE_ALPHA_TO_ONE, GL_SAMPLE_COVERAGE, GL_SAMPLE_MASK,
    GL_CLIP_DISTANCE0, GL_CLIP_DISTANCE1, GL_CLIP_DISTANCE2, GL_CLIP_DISTANCE3,
    GL_CLIP_DISTANCE4, GL_CLIP_DISTANCE5, GL_CLIP_DISTANCE6, GL_CLIP_DISTANCE7};
constexpr std::array<GLenum, 12> pixel_store{
    GL_PACK_ALIGNMENT, GL_UNPACK_ALIGNMENT, GL_PACK_ROW_LENGTH, GL_UNPACK_ROW_LENGTH, GL_PACK_SKIP_ROWS,
    GL_UNPACK_SKIP_ROWS, GL_PACK_SKIP_PIXELS, GL_UNPACK_SKIP_PIXELS, GL_UNPACK_IMAGE_HEIGHT, GL_UNPACK_SKIP_IMAGES,
    GL_PACK_SWAP_BYTES, GL_UNPACK_SWAP_BYTES};
constexpr std::array<GLenum, 6> image_parts{
    GL_IMAGE_BINDING_NAME, GL_IMAGE_BINDING_LEVEL, GL_IMAGE_BINDING_LAYERED, GL_IMAGE_BINDING_LAYER,
    GL_IMAGE_BINDING_ACCESS, GL_IMAGE_BINDING_FORMAT};
constexpr std::array<GLenum, 6> blending_parts{
    GL_BLEND_SRC_RGB, GL_BLEND_DST_RGB, GL_BLEND_SRC_ALPHA, GL_BLEND_DST_ALPHA, GL_BLEND_EQUATION_RGB,
    GL_BLEND_EQUATION_ALPHA};
// clang-format on

/// In the compatibility profile, gl_PointCoord means nothing unless this is on.
constexpr GLenum point_sprite = 0x8861;

std::span<const Target> buffer_targets_of(Api& gl) {
    return std::span(buffer_targets).first(buffer_targets.size() - (gl.ARB_indirect_parameters != 0 ? 0 : 1));
}

/// GL gives names and enumerators as signed numbers, and takes them as unsigned.
GLuint as_name(GLint value) {
    return static_cast<GLuint>(value);
}

}  // namespace

void set_usual_state(Api& gl) {
    gl.ClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    gl.DepthFunc(GL_GREATER);
    gl.Enable(GL_PROGRAM_POINT_SIZE);
    gl.Enable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
    gl.Disable(GL_DITHER);
}

StateGuard::StateGuard(Api& gl) : gl_(gl) {
    save_bindings();
    save_drawing();
    reset();
}

StateGuard::~StateGuard() {
    restore_bindings();
    restore_drawing();
}

GLint StateGuard::get(GLenum name, std::size_t index) const {
    GLint value = 0;
    gl_.GetIntegeri_v(name, static_cast<GLuint>(index), &value);
    return value;
}

void StateGuard::save_bindings() {
    program_ = get(GL_CURRENT_PROGRAM);
    vertex_array_ = get(GL_VERTEX_ARRAY_BINDING);
    draw_framebuffer_ = get(GL_DRAW_FRAMEBUFFER_BINDING);
    read_framebuffer_ = get(GL_READ_FRAMEBUFFER_BINDING);
    active_texture_ = get(GL_ACTIVE_TEXTURE);
    for (std::size_t i = 0; i < buffer_targets_of(gl_).size(); ++i) buffers_[i] = get(buffer_targets[i].binding);
    const auto save_ranges = [&](std::span<BufferRange> ranges, GLenum binding, GLenum start, GLenum size) {
        for (GLuint i = 0; i < ranges.size(); ++i) {
            ranges[i].name = get(binding, i);
            gl_.GetInteger64i_v(start, i, &ranges[i].start);
            gl_.GetInteger64i_v(size, i, &ranges[i].size);
        }
    };
    save_ranges(uniform_blocks_, GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START, GL_UNIFORM_BUFFER_SIZE);
    save_ranges(storage_blocks_, GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START,
                GL_SHADER_STORAGE_BUFFER_SIZE);
    for (std::size_t unit = 0; unit < images_.size(); ++unit) {
        for (std::size_t i = 0; i < image_parts.size(); ++i) images_[unit][i] = get(image_parts[i], unit);
    }
    for (GLuint unit = 0; unit < units_.size(); ++unit) {
        gl_.ActiveTexture(GL_TEXTURE0 + unit);
        for (std::size_t i = 0; i < texture_targets.size(); ++i)
            units_[unit].textures[i] = get(texture_targets[i].binding);
        units_[unit].sampler = get(GL_SAMPLER_BINDING);
    }
}

void StateGuard::save_drawing() {
    for (std::size_t i = 0; i < capabilities.size(); ++i) capabilities_[i] = gl_.IsEnabled(capabilities[i]);
    for (std::size_t i = 0; i < pixel_store.size(); ++i) pixel_store_[i] = get(pixel_store[i]);
    for (GLuint index = 0; index < draw_buffers_.size(); ++index) {
        DrawBuffer& saved = draw_buffers_[index];
        saved.blends = gl_.IsEnabledi(GL_BLEND, index);
        for (std::size_t i = 0; i < blending_parts.size(); ++i) saved.blending[i] = get(blending_parts[i], index);
        gl_.GetBooleani_v(GL_COLOR_WRITEMASK, index, saved.mask.data());
    }
    for (GLuint index = 0; index < viewports_.size(); ++index) {
        Viewport& saved = viewports_[index];
        gl_.GetFloati_v(GL_VIEWPORT, index, saved.rectangle.data());
        gl_.GetIntegeri_v(GL_SCISSOR_BOX, index, saved.scissor.data());
        gl_.GetDoublei_v(GL_DEPTH_RANGE, index, saved.depth_range.data());
        saved.has_scissor = gl_.IsEnabledi(GL_SCISSOR_TEST, index);
    }
    lacks_sprites_ = (get(GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_COMPATIBILITY_PROFILE_BIT) != 0 &&
                     gl_.IsEnabled(point_sprite) == GL_FALSE;
    depth_function_ = get(GL_DEPTH_FUNC);
    depth_mask_ = get(GL_DEPTH_WRITEMASK);
    clip_origin_ = get(GL_CLIP_ORIGIN);
    clip_depth_ = get(GL_CLIP_DEPTH_MODE);
    cull_face_ = get(GL_CULL_FACE_MODE);
    front_face_ = get(GL_FRONT_FACE);
    sprite_origin_ = get(GL_POINT_SPRITE_COORD_ORIGIN);
    gl_.GetIntegerv(GL_POLYGON_MODE, polygon_mode_.data());
    gl_.GetFloatv(GL_LINE_WIDTH, &line_width_);
}

void StateGuard::reset() const {
    for (const Target& each : buffer_targets_of(gl_)) gl_.BindBuffer(each.target, 0);
    gl_.BindSamplers(0, static_cast<GLsizei>(units_.size()), nullptr);
    for (const GLenum each : capabilities) gl_.Disable(each);
    for (std::size_t i = 0; i < pixel_store.size(); ++i) gl_.PixelStorei(pixel_store[i], i < 2 ? 4 : 0);
    gl_.Disable(GL_BLEND);
    gl_.Disable(GL_SCISSOR_TEST);
    gl_.BlendEquation(GL_FUNC_ADD);
    gl_.ColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    gl_.DepthMask(GL_TRUE);
    gl_.DepthRange(0, 1);
    gl_.FrontFace(GL_CCW);
    gl_.PointParameteri(GL_POINT_SPRITE_COORD_ORIGIN, GL_UPPER_LEFT);
    gl_.PolygonMode(GL_FRONT_AND_BACK, GL_FILL);
    gl_.LineWidth(1);
    if (lacks_sprites_) gl_.Enable(point_sprite);
    set_usual_state(gl_);
}

void StateGuard::restore_bindings() const {
    gl_.UseProgram(gl_.IsProgram(as_name(program_)) == GL_TRUE ? as_name(program_) : 0);
    gl_.BindVertexArray(as_name(vertex_array_));
    gl_.BindFramebuffer(GL_DRAW_FRAMEBUFFER, as_name(draw_framebuffer_));
    gl_.BindFramebuffer(GL_READ_FRAMEBUFFER, as_name(read_framebuffer_));
    const auto restore_ranges = [&](std::span<const BufferRange> ranges, GLenum target) {
        for (GLuint i = 0; i < ranges.size(); ++i) {
            if (ranges[i].name != 0 && ranges[i].size > 0)
                gl_.BindBufferRange(target, i, as_name(ranges[i].name), ranges[i].start, ranges[i].size);
            else
                gl_.BindBufferBase(target, i, as_name(ranges[i].name));
        }
    };
    restore_ranges(uniform_blocks_, GL_UNIFORM_BUFFER);
    restore_ranges(storage_blocks_, GL_SHADER_STORAGE_BUFFER);
    for (std::size_t i = 0; i < buffer_targets_of(gl_).size(); ++i)
        gl_.BindBuffer(buffer_targets[i].target, as_name(buffers_[i]));
    for (GLuint unit = 0; unit < images_.size(); ++unit) {
        const auto [name, level, layered, layer, access, format] = images_[unit];
        gl_.BindImageTexture(unit, as_name(name), level, layered != 0 ? GL_TRUE : GL_FALSE, layer, as_name(access),
                             as_name(format));
    }
    for (GLuint unit = 0; unit < units_.size(); ++unit) {
        gl_.ActiveTexture(GL_TEXTURE0 + unit);
        for (std::size_t i = 0; i < texture_targets.size(); ++i)
            gl_.BindTexture(texture_targets[i].target, as_name(units_[unit].textures[i]));
        gl_.BindSampler(unit, as_name(units_[unit].sampler));
    }
    gl_.ActiveTexture(as_name(active_texture_));
}

void StateGuard::restore_drawing() const {
    for (std::size_t i = 0; i < capabilities.size(); ++i)
        (capabilities_[i] == GL_TRUE ? gl_.Enable : gl_.Disable)(capabilities[i]);
    for (std::size_t i = 0; i < pixel_store.size(); ++i) gl_.PixelStorei(pixel_store[i], pixel_store_[i]);
    for (GLuint index = 0; index < draw_buffers_.size(); ++index) {
        const auto& [blends, parts, mask] = draw_buffers_[index];
        (blends == GL_TRUE ? gl_.Enablei : gl_.Disablei)(GL_BLEND, index);
        gl_.BlendFuncSeparatei(index, as_name(parts[0]), as_name(parts[1]), as_name(parts[2]), as_name(parts[3]));
        gl_.BlendEquationSeparatei(index, as_name(parts[4]), as_name(parts[5]));
        gl_.ColorMaski(index, mask[0], mask[1], mask[2], mask[3]);
    }
    for (GLuint index = 0; index < viewports_.size(); ++index) {
        const Viewport& saved = viewports_[index];
        gl_.ViewportIndexedfv(index, saved.rectangle.data());
        gl_.ScissorIndexedv(index, saved.scissor.data());
        gl_.DepthRangeIndexed(index, saved.depth_range[0], saved.depth_range[1]);
        (saved.has_scissor == GL_TRUE ? gl_.Enablei : gl_.Disablei)(GL_SCISSOR_TEST, index);
    }
    gl_.DepthFunc(as_name(depth_function_));
    gl_.DepthMask(depth_mask_ != 0 ? GL_TRUE : GL_FALSE);
    gl_.ClipControl(as_name(clip_origin_), as_name(clip_depth_));
    gl_.CullFace(as_name(cull_face_));
    gl_.FrontFace(as_name(front_face_));
    gl_.PointParameteri(GL_POINT_SPRITE_COORD_ORIGIN, sprite_origin_);
    gl_.PolygonMode(GL_FRONT_AND_BACK, as_name(polygon_mode_[0]));
    gl_.LineWidth(line_width_);
    if (lacks_sprites_) gl_.Disable(point_sprite);
}

}  // namespace heddle::gl
