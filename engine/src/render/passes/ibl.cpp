#include "render/passes/ibl.h"

#include <heddle/error.h>
#include <heddle/vector_math.h>

#include <cmath>

namespace heddle::render {
namespace {

/// One texel of the split sum's BRDF table: under uniform white light, GGX reflects f0 * x + y.
float2 integrate_brdf(float nv, float roughness) {
    constexpr int count = 256;
    const float alpha2 = std::pow(roughness, 4.0F);
    const float3 v{std::sqrt(1 - nv * nv), 0, nv};
    float2 sum{};
    for (int i = 0; i < count; ++i) {
        const float along = (static_cast<float>(i) + 0.5F) / count, cosine2 = (1 - along) / (1 + (alpha2 - 1) * along);
        const float nh = std::sqrt(cosine2),
                    vh = v.x * std::sqrt(std::max(1 - cosine2, 0.0F)) * std::cos(2.3999632F * static_cast<float>(i)) +
                         v.z * nh;
        const float nl = 2 * vh * nh - nv;
        if (nl <= 0 || vh <= 0) continue;
        const float visibility =
            0.5F / (nl * std::sqrt(mix(nv * nv, 1.0F, alpha2)) + nv * std::sqrt(mix(nl * nl, 1.0F, alpha2)));
        const float fresnel = std::pow(std::max(1 - vh, 0.0F), 5.0F);
        sum += float2{1 - fresnel, fresnel} * (4 * visibility * nl * vh / nh / count);
    }
    return sum / std::max(sum.x + sum.y, 1.0F);
}

/// The albedo of white sheen. The lobe is `sheen_lobe` of shaders/include/lighting.glsl.
float integrate_sheen(float nv, float roughness) {
    constexpr int count = 512;
    const float power = 1 / std::max(roughness * roughness, 0.01F);
    float sum = 0;
    for (int i = 0; i < count; ++i) {
        const float nl = (static_cast<float>(i) + 0.5F) / count;
        const float vl =
            std::sqrt((1 - nv * nv) * (1 - nl * nl)) * std::cos(2.3999632F * static_cast<float>(i)) + nv * nl;
        const float nh2 = (nv + nl) * (nv + nl) / (2 + 2 * vl);
        sum += (2 + power) * std::pow(std::max(1 - nh2, 0.0F), power / 2) / (4 * (nl + nv - nl * nv)) * nl / count;
    }
    return std::min(sum, 1.0F);
}

gl::Object make_brdf_lut(gl::Api& gl) {
    constexpr int side = 32;
    std::vector<float3> table;
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
            const float nv = (static_cast<float>(x) + 0.5F) / side, roughness = (static_cast<float>(y) + 0.5F) / side;
            const float2 ggx = integrate_brdf(nv, roughness);
            table.push_back({ggx.x, ggx.y, integrate_sheen(nv, roughness)});
        }
    }
    gl::Object texture = gl::make_texture(gl, "the table of reflectance", GL_RGBA16F, {side, side});
    gl.TextureSubImage2D(texture.get(), 0, 0, 0, side, side, GL_RGB, GL_FLOAT, table.data());
    return texture;
}

}  // namespace

void Ibl::use_panorama(const std::shared_ptr<const Environment>& environment) {
    if (environment == environment_) return;
    gl::Object made;
    if (environment) {
        const auto [width, height] = environment->size;
        if (width < 1 || height < 1 || std::ssize(environment->pixels) != std::ptrdiff_t{width} * height)
            throw Error(Blame::input, "use an environment", "its pixels do not match its size");
        made = gl::make_texture(gl_, "the panorama", GL_RGBA16F, environment->size, gl::levels_for(environment->size));
        std::vector<Color> row(static_cast<std::size_t>(width));
        for (int y = 0; y < height; ++y) {
            const auto first = environment->pixels.begin() + std::ptrdiff_t{y} * width;
            std::transform(first, first + width, row.begin(), [](Color c) {
                return lower(c, Color{6e4F, 6e4F, 6e4F});
            });
            gl_.TextureSubImage2D(made.get(), 0, 0, y, width, 1, GL_RGB, GL_FLOAT, row.data());
        }
        gl_.TextureParameteri(made.get(), GL_TEXTURE_WRAP_S, GL_REPEAT);
        gl_.GenerateTextureMipmap(made.get());
    }
    panorama_ = std::move(made);
    environment_ = environment;
    prefiltered_ = {};
}

Ibl::Key Ibl::key_of(const Lighting& l) const {
    const std::array<Color, 5> sky{l.towards_sun, l.sun / l.white, l.zenith, l.horizon, l.ground};
    return {environment_ ? std::array<float, 15>{} : std::bit_cast<std::array<float, 15>>(sky),
            context_.shaders.reloads()};
}

void Ibl::prefilter(const Lighting& lighting) {
    const bool is_software = gl::is_software(gl_);
    const int side = (environment_ ? 256 : 64) / (is_software ? 2 : 1), last_level = gl::levels_for({side, side}) - 3;
    if (!brdf_lut_) brdf_lut_ = make_brdf_lut(gl_);
    if (!prefiltered_)
        prefiltered_ = gl::make_cubes(gl_, "the blurred surroundings", GL_RGBA16F, side, last_level + 1, 2);
    context_.use("ibl_prefilter.glsl", defines());
    context_.bind_texture(gl::slot::panorama_unit, panorama_);
    const auto fill = [&](int level, float roughness) {
        gl_.Uniform1f(0, roughness);
        gl_.Uniform1i(1, roughness == 0 ? 1 : is_software ? 48 : 256);
        gl_.BindImageTexture(gl::slot::target_image, prefiltered_.get(), level, GL_TRUE, 0, GL_WRITE_ONLY, GL_RGBA16F);
        const auto groups = static_cast<GLuint>((side >> level) + 7) / 8;
        gl_.DispatchCompute(groups, groups, 6);
    };
    for (int level = 0; level <= last_level; ++level)
        fill(level, static_cast<float>(level) / static_cast<float>(last_level));
    fill(last_level - 2, -1);
    gl_.MemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT);
    prefiltered_for_ = key_of(lighting);
}

void Ibl::bind() const {
    context_.bind_texture(gl::slot::panorama_unit, panorama_);
    context_.bind_texture(gl::slot::prefiltered_unit, prefiltered_);
    context_.bind_texture(gl::slot::brdf_lut_unit, brdf_lut_);
}

}  // namespace heddle::render
