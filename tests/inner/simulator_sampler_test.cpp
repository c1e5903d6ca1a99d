// The simulator's texture unit, against the programming guide and against samples that an H100 took.
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "compute/simulator/sampler.h"
#include "support/simulation.h"

namespace heddle::simulator {
namespace {

using support::bytes_of;
using Mode = Texture::AddressMode;

template <class T>
Texture linear(std::vector<T>& texels, std::array<std::uint32_t, 3> size, Texture::Channel channel) {
    return {.texels = bytes_of(texels),
            .size = size,
            .channel_bytes = sizeof(T),
            .channel = channel,
            .is_linear = true,
            .reads_normalised = channel != Texture::Channel::floating};
}

/// So many 256ths of the way from the first texel's centre to the second's, along each axis.
float between(const Texture& texture, const std::vector<float>& steps) {
    std::array<float, 3> at{};
    for (unsigned axis = 0; axis < steps.size(); ++axis) at.at(axis) = 0.5F + steps[axis] / 256;
    return std::bit_cast<float>(sample(texture, static_cast<unsigned>(steps.size()), at, 0)[0]);
}

TEST(Sampler, AddressesAndFiltersAsTheProgrammingGuideSays) {
    std::vector<float> texels{10, 20, 30, 40};
    Texture texture{1, support::bytes_of(texels), {4, 1, 1}};
    const auto at = [&](float x) { return std::bit_cast<float>(sample(texture, 1, {x}, 0)[0]); };
    EXPECT_EQ((std::vector{at(-3), at(1.99F), at(1e30F), at(NAN)}), (std::vector<float>{10, 20, 40, 10}));
    texture.is_linear = true;
    EXPECT_EQ((std::vector{at(0), at(1), at(1.501F), at(1.75F)}), (std::vector<float>{10, 15, 20, 22.5}));
    texture.has_normalised_coordinates = true;
    texture.address_modes[0] = Texture::AddressMode::wrap;
    EXPECT_EQ((std::vector{at(0), at(-0.125F)}), (std::vector<float>{25, 40}));
    texture.address_modes[0] = Texture::AddressMode::mirror;
    EXPECT_EQ((std::vector{at(1.375F), at(-0.125F)}), (std::vector<float>{30, 10}));
    texture.address_modes[0] = Texture::AddressMode::border;
    EXPECT_EQ((std::vector{at(0), at(2)}), (std::vector<float>{5, 0}));

    std::vector<float> faces{0, 1, 2, 3, 4, 5};
    const Texture cube{1, support::bytes_of(faces), {1, 1, 6}};
    EXPECT_EQ(std::bit_cast<float>(sample_cube(cube, {0.5F, -2, 1}, 0)[0]), 3);
}

TEST(Sampler, RoundsItsWeightsAsAnH100Does) {
    std::vector<float> powers{0x1p8F, 0x1p16F, 0x1p24F, 0};
    EXPECT_EQ(between(linear(powers, {2, 2, 1}, Texture::Channel::floating), {159, 128}), 49 + (79 << 8) + (48 << 16));

    std::vector<std::uint8_t> bytes{49, 75, 227, 239, 103, 35, 154, 235};
    const Texture volume = linear(bytes, {2, 2, 2}, Texture::Channel::unsigned_integer);
    EXPECT_EQ(between(volume, {27, 173, 216}), 37488 / 65535.F);
    EXPECT_EQ(between(volume, {16, 73, 166}), 28539 / 65535.F);
    EXPECT_EQ(between(volume, {205, 228, -151}), 56114 / 65535.F);
}

TEST(Sampler, RoundsItsResultsAsAnH100Does) {
    using enum Texture::Channel;
    std::vector<float> floats{-0.5440027713775635F, 0.6676959991455078F};
    EXPECT_EQ(between(linear(floats, {2, 1, 1}, floating), {88}), -0x1.0514eep-3F);
    std::vector<std::uint16_t> halves{0x2c26, 0x37e1};
    EXPECT_EQ(between(linear(halves, {2, 1, 1}, floating), {159}), 0x1.524p-2F);
    std::vector<std::uint8_t> bytes{195, 125};
    EXPECT_EQ(between(linear(bytes, {2, 1, 1}, unsigned_integer), {192}), 36623 / 65535.F);
    std::vector<std::int8_t> signed_bytes{-128, 58};
    EXPECT_EQ(between(linear(signed_bytes, {2, 1, 1}, signed_integer), {224}), 8966 / 32767.F);
    EXPECT_EQ(between(linear(signed_bytes, {2, 1, 1}, signed_integer), {0}), -1);
}

TEST(Sampler, AddressesAsAnH100Does) {
    std::vector<float> texels(61);
    texels[44] = 1;
    const Texture row{.texels = bytes_of(texels), .size = {61, 1, 1}, .has_normalised_coordinates = true};
    EXPECT_EQ(std::bit_cast<float>(sample(row, 1, {45.000004F / 61}, 0)[0]), 1);

    std::vector<float> faces(24);
    std::iota(faces.begin(), faces.end(), 0.F);
    Texture cube{.texels = bytes_of(faces), .size = {2, 2, 6}};
    EXPECT_EQ(std::bit_cast<float>(sample_cube(cube, {0, 0, 0}, 0)[0]), 19);
    EXPECT_EQ(std::bit_cast<float>(sample_cube(cube, {1, 0, 0}, 7)[0]), 3);
    cube.is_linear = true;
    cube.address_modes.fill(Mode::wrap);
    EXPECT_EQ(std::bit_cast<float>(sample_cube(cube, {4, -2, -3}, 0)[0]), 2.75);
}

TEST(SimulatedTextures, GatherAndBlendALineWithItsBorder) {
    std::vector<float> texels{1, 2, 3, 4};
    Texture line = linear(texels, {4, 1, 1}, Texture::Channel::floating);
    line.address_modes[1] = Mode::border;
    support::Simulation simulation(support::ptx_kernel(R"(
        mov.u64 %d1, 0;
        tex.1d.v4.f32.f32 {%r0, %r1, %r2, %r3}, [%d1, {0f40600000}];
        st.u32 [%own], %r0;
        mov.u64 %d1, 1;
        tld4.r.2d.v4.f32.f32 {%r0, %r1, %r2, %r3}, [%d1, {0f3F800000, 0f3F800000}];
        fma.rn.f32 %r1, %r0, 10.0, %r1;
        fma.rn.f32 %r2, %r1, 10.0, %r2;
        fma.rn.f32 %r3, %r2, 10.0, %r3;
        st.u32 [%own+4], %r3;)"));
    EXPECT_TRUE(simulation.run({.textures = {line, {1, bytes_of(texels), {2, 2, 1}}}}).faults.empty());
    EXPECT_EQ((std::bit_cast<std::array<float, 2>>(simulation.out[0])), (std::array<float, 2>{2, 3421}));
}

}  // namespace
}  // namespace heddle::simulator
