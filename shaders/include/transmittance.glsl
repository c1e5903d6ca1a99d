// A pixel's transmittance by distance, through its transparent layers, as three steps. It dims the additive points that
// are behind them, which are too many to sort. cuda/kernels/particles/splat.cu reads the same.
//     Word    | Holds
//     x, y, z | A step: its distance ahead as a float, whose lowest eight bits are the square root of what is left. 0
//     for none w       | The hue of any coloured glass in three bytes, and then the first step that has it

uint pack_step(float ahead, float left) {
    return floatBitsToUint(max(ahead, 1e-30)) & ~255u | uint(sqrt(left) * 255.0 + 0.5);
}

vec3 transmittance_to(uvec4 steps, float ahead) {
    vec3 left = vec3(1.0);
    for (uint i = 0u; i < 3u; ++i) {
        if (steps[i] == 0u || ahead <= uintBitsToFloat(steps[i])) continue;
        float root = float(steps[i] & 255u) / 255.0;
        left = root * root * (i >= steps.w >> 24 ? unpackUnorm4x8(steps.w).rgb : vec3(1.0));
    }
    return left;
}
