// CUDA's built-in functions on the CPU, apart from atomics and warp operations.
#pragma once

// A GPU build has what these declare with no include.
#include <float.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <heddle/detail/cpu_casts.cuh>
#include <heddle/detail/cpu_conversions.cuh>
#include <heddle/detail/cpu_hints.cuh>
#include <heddle/detail/cpu_integers.cuh>
#include <heddle/detail/cpu_math.cuh>
#include <heddle/detail/cpu_min_max.cuh>
#include <heddle/detail/cpu_rounding.cuh>
#include <heddle/detail/cpu_simd.cuh>
#include <heddle/detail/cpu_special_functions.cuh>
