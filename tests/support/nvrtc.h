// Skips the tests that need NVRTC, or the toolkit's headers too, on a machine that lacks them. They need no GPU.
#pragma once

#include <gtest/gtest.h>
#include <heddle/error.h>

#include <optional>
#include <string>

#include "compute/nvrtc/nvrtc.h"

namespace support {

inline std::optional<std::string> reason_to_skip_nvrtc(bool needs_headers) {
    try {
        if (heddle::compute::Nvrtc({}).headers().empty() && needs_headers) return "the toolkit's headers are not here";
        return std::nullopt;
    } catch (const heddle::Error& error) {
        return error.cause();
    }
}

}  // namespace support

#define SKIP_WITHOUT_NVRTC() \
    if (const auto reason = support::reason_to_skip_nvrtc(false)) GTEST_SKIP() << *reason
#define SKIP_WITHOUT_CUDA_HEADERS() \
    if (const auto reason = support::reason_to_skip_nvrtc(true)) GTEST_SKIP() << *reason
