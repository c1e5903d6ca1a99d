// Properties of a PLY element that are read together.
#pragma once

#include <cmath>

#include "assets/geometry.h"
#include "assets/ply/ply_file.h"
#include "core/large_arrays.h"
#include "core/srgb.h"

namespace heddle::assets::ply {

/// The columns of two or three related properties, such as x, y and z. It is false unless the element has them all.
class PropertyGroup {
public:
    PropertyGroup(const Element& element, std::initializer_list<std::initializer_list<std::string_view>> names) {
        for (const auto& spellings : names) {
            if (const std::optional<std::size_t> found = element.find(spellings)) columns_.push_back(*found);
        }
        if (columns_.size() != names.size()) columns_.clear();
    }

    explicit operator bool() const { return !columns_.empty(); }
    [[nodiscard]] std::size_t first() const { return columns_[0]; }
    [[nodiscard]] Origin doubles(const File::Row& row) const {
        return {row.numbers[columns_[0]], row.numbers[columns_[1]], row.numbers[columns_.back()]};
    }
    /// Scanners write NaN for a normal or colour that they could not find.
    [[nodiscard]] float3 floats(const File::Row& row) const {
        const auto finite_or_zero = [](double value) { return std::abs(value) < 1e18 ? static_cast<float>(value) : 0; };
        const Origin all = doubles(row);
        return {finite_or_zero(all[0]), finite_or_zero(all[1]), finite_or_zero(all[2])};
    }

private:
    std::vector<std::size_t> columns_;
};

/// Reads colours as linear, from sRGB in any numeric type or from a Gaussian splat's DC spherical harmonic.
class Colors {
public:
    explicit Colors(const Element& element)
        : plain_(element,
                 {{"red", "r", "diffuse_red"}, {"green", "g", "diffuse_green"}, {"blue", "b", "diffuse_blue"}}),
          harmonic_(element, {{"f_dc_0"}, {"f_dc_1"}, {"f_dc_2"}}) {
        const Scalar type = plain_ ? element.properties[plain_.first()].type : Scalar::float32;
        full_ = type == Scalar::float32 || type == Scalar::float64 ? 1 : 255;
        if (*this) require_within(element.count, max_vertices, "colours");
        if (*this) core::resize_large(values_, element.count);
    }

    explicit operator bool() const { return plain_ || harmonic_; }
    void set(std::size_t i, const File::Row& row) {
        if (*this)
            values_[i] =
                with_w(plain_ ? plain_.floats(row) : lower(harmonic_.floats(row) * 0.2821F + 0.5F, float3{1, 1, 1}), 1);
    }

    /// Floats may run to 255, and integers to 65535, so the largest value tells the scale.
    std::vector<float4> take() {
        for (const float4& color : values_) {
            const float largest = std::max({color.x, color.y, color.z});
            full_ = std::max(full_, largest > 255 ? 65535.0F : largest > 2 ? 255.0F : 1.0F);
        }
        std::array<float, 256> decoded{};
        for (std::size_t i = 0; i < decoded.size(); ++i) decoded[i] = core::from_srgb(static_cast<float>(i) / 255);
        const auto decode = [&](float value) {
            return decoded[static_cast<std::size_t>(std::lrint(clamp(value / full_, 0.0F, 1.0F) * 255))];
        };
        for (float4& color : values_) color = {decode(color.x), decode(color.y), decode(color.z), 1};
        return std::move(values_);
    }

private:
    PropertyGroup plain_, harmonic_;
    float full_;
    std::vector<float4> values_;
};

}  // namespace heddle::assets::ply
