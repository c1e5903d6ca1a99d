#include "simd_particles.h"

#include <heddle/random.h>
#include <omp.h>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace bench {
namespace {

using namespace heddle;

struct Step {
    float4* positions;
    float4* velocities;
    float4 damping, kick, fading, advance;
    const ParticlesOptions& emitter;
    float lowest_y;
    unsigned number;

    void relaunch(std::size_t i) const {
        Random random(1, static_cast<unsigned>(i), number);
        const float3 direction = random.direction_above(lowest_y);
        const float3 offset =
            float3{random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-1, 1)} * emitter.radius;
        const float speed = emitter.speed * random.uniform(0.35F, 1), heat = random.uniform(0.6F, 1);
        velocities[i] = with_w(direction * speed, emitter.life_seconds * random.uniform(0.5F, 1));
        positions[i] = with_w(emitter.origin + offset, heat) + velocities[i] * advance * random.uniform();
    }

    /// Bit 4n + 3 of `expired` is for particle `first + n`.
    void relaunch(std::size_t first, unsigned expired) const {
        for (; expired != 0; expired &= expired - 1)
            relaunch(first + static_cast<unsigned>(__builtin_ctz(expired)) / 4);
    }
};

void run_plain(const Step s, std::size_t i, std::size_t end) {
    for (; i < end; ++i) {
        s.velocities[i] = s.velocities[i] * s.damping + s.kick;
        s.positions[i] = s.positions[i] * s.fading + s.velocities[i] * s.advance;
        if (s.velocities[i].w <= 0) s.relaunch(i);
    }
}

#if defined(__x86_64__)

[[gnu::target("avx2,fma"), gnu::flatten]] void run_avx2(const Step s, std::size_t i, std::size_t end) {
    const auto* constants = reinterpret_cast<const __m128*>(&s.damping);
    const __m256 damping = _mm256_broadcast_ps(constants), kick = _mm256_broadcast_ps(constants + 1);
    const __m256 fading = _mm256_broadcast_ps(constants + 2), advance = _mm256_broadcast_ps(constants + 3);
    for (; i + 2 <= end; i += 2) {
        const __m256 v = _mm256_fmadd_ps(_mm256_loadu_ps(&s.velocities[i].x), damping, kick);
        _mm256_storeu_ps(&s.positions[i].x,
                         _mm256_fmadd_ps(_mm256_loadu_ps(&s.positions[i].x), fading, _mm256_mul_ps(v, advance)));
        _mm256_storeu_ps(&s.velocities[i].x, v);
        if (const unsigned expired = static_cast<unsigned>(_mm256_movemask_ps(v)) & 0x88U) [[unlikely]]
            s.relaunch(i, expired);
    }
    run_plain(s, i, end);
}

[[gnu::target("avx512f,avx2,fma"), gnu::flatten]] void run_avx512(const Step s, std::size_t i, std::size_t end) {
    const __m512 damping = _mm512_setr4_ps(s.damping.x, s.damping.y, s.damping.z, s.damping.w),
                 kick = _mm512_setr4_ps(s.kick.x, s.kick.y, s.kick.z, s.kick.w);
    const __m512 fading = _mm512_setr4_ps(s.fading.x, s.fading.y, s.fading.z, s.fading.w),
                 advance = _mm512_setr4_ps(s.advance.x, s.advance.y, s.advance.z, s.advance.w);
    for (; i + 4 <= end; i += 4) {
        const __m512 v = _mm512_fmadd_ps(_mm512_loadu_ps(&s.velocities[i].x), damping, kick);
        _mm512_storeu_ps(&s.positions[i].x,
                         _mm512_fmadd_ps(_mm512_loadu_ps(&s.positions[i].x), fading, _mm512_mul_ps(v, advance)));
        _mm512_storeu_ps(&s.velocities[i].x, v);
        if (const unsigned expired = _mm512_mask_cmp_ps_mask(0x8888, v, _mm512_setzero_ps(), _CMP_LE_OQ)) [[unlikely]]
            s.relaunch(i, expired);
    }
    run_plain(s, i, end);
}

#endif

}  // namespace

void step_with_simd(std::span<float4> positions, std::span<float4> velocities, const ParticlesOptions& emitter,
                    const Forces& forces, float dt, unsigned step) {
    auto* run = run_plain;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        run = __builtin_cpu_supports("avx512f") ? run_avx512 : run_avx2;
#endif
    const float kept = std::exp(-forces.drag * dt);
    const Step s{positions.data(),
                 velocities.data(),
                 {kept, kept, kept, 1},
                 {0, -forces.gravity * dt, 0, -dt},
                 {1, 1, 1, std::exp(-forces.cooling * dt)},
                 {dt, dt, dt, 0},
                 emitter,
                 std::cos(emitter.spread_radians),
                 step};
#pragma omp parallel
    {
        const auto threads = static_cast<std::size_t>(omp_get_num_threads()),
                   share = (positions.size() + threads - 1) / threads;
        const std::size_t first = share * static_cast<std::size_t>(omp_get_thread_num());
        run(s, first, std::min(first + share, positions.size()));
    }
}

int cpu_threads() {
    return omp_get_max_threads();
}

}  // namespace bench
