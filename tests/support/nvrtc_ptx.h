// CUDA in, NVRTC's PTX out.
#pragma once

#include <atomic>
#include <stdexcept>
#include <string>

#include "compute/compiler.h"
#include "support/checks.h"
#include "support/nvrtc.h"

namespace support {

/// The text is "k.cu", and has no prelude. There is no GPU of this number, so the result is PTX for sm_90.
inline std::string ptx_of(const std::string& text) {
    const Scratch empty;
    heddle::source::Unit unit;
    unit.files.push_back({"k.cu", text});
    const heddle::compute::Compiled compiled = heddle::compute::make_nvrtc_compiler(91)->compile(
        {{}, {}, heddle::BuildMode::fast}, unit, empty / "prelude", std::atomic(false));
    if (compiled.binary.empty()) throw std::runtime_error(compiled.log);
    return compiled.binary;
}

}  // namespace support
