// Examines kernels from one NVRTC program. Each is `KERNEL(name)`, and gets the buffers `a` and `b` of ints and `x` of
// floats. `T` is its thread in the block, and `I` in the grid. The lines that a finding must name end in "// here".
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <optional>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include "compute/analysis/check/examine.h"
#include "support/nvrtc_ptx.h"

namespace support {

class Examined {
public:
    using Launch = heddle::simulator::Launch;

    explicit Examined(const std::string& text, const std::string& includes = "")
        : text_(text),
          module_(ptx_of(includes +
                         "\n#define KERNEL(name) extern \"C\" __global__ void name(int* a, int* b, float* x)\n"
                         "#define T int(threadIdx.x)\n#define I int(blockIdx.x * blockDim.x + threadIdx.x)\n#line 1\n" +
                         text),
                  {.red_zone_bytes = 16384}) {}

    /// `a` and `x` count up from zero at first, and `b` is zero.
    heddle::Examination examine(const std::string& name, Launch launch, unsigned seed = 0) {
        const std::size_t stride = elements * 4 + 65536;
        memory_.reset(static_cast<std::byte*>(std::calloc(3 * stride + 256, 1)), std::free);
        std::byte* start = memory_.get() + 256 - reinterpret_cast<std::uintptr_t>(memory_.get()) % 256;
        std::vector<heddle::compute::SimulatedLaunch::Buffer> buffers;
        for (const char* each : {"a", "b", "x"})
            buffers.push_back({each, {start + buffers.size() * stride, elements * 4}, 4});
        auto* a = reinterpret_cast<int*>(buffers[0].bytes.data());
        auto* x = reinterpret_cast<float*>(buffers[2].bytes.data());
        b = {reinterpret_cast<int*>(buffers[1].bytes.data()), elements};
        std::iota(a, a + std::min<std::size_t>(elements, 4096), 0);
        std::iota(x, x + std::min<std::size_t>(elements, 4096), 0);
        if (nan_at) x[*nan_at] = NAN;

        const heddle::simulator::Kernel kernel(module_, name);
        launch.arguments = kernel.pack_values(a, b.data(), x);
        return heddle::compute::examine({module_, kernel, launch, buffers, {"k.cu"}, {0, 1}}, budget, seed);
    }

    /// Every block runs, and nothing is found.
    testing::AssertionResult passes(const std::string& name, const Launch& launch = {.grid = {3}, .block = {128}}) {
        const heddle::Examination found = examine(name, launch);
        if (found.defects.empty() && found.blocks_run == found.blocks) return testing::AssertionSuccess();
        return testing::AssertionFailure() << found.blocks_run << " blocks ran" << text_of(found);
    }

    /// All findings are of that kind, they name just the marked lines, and they say each of `words`.
    testing::AssertionResult finds(heddle::Defect::Kind kind, const std::string& name,
                                   const std::vector<std::string>& words,
                                   const Launch& launch = {.grid = {3}, .block = {128}}) {
        const heddle::Examination found = examine(name, launch);
        const std::string text = text_of(found);
        std::set<int> lines;
        bool is_right = !found.defects.empty();
        for (const heddle::Defect& defect : found.defects) {
            is_right &= defect.kind == kind;
            lines.insert({defect.place.line, defect.other_place.line});
        }
        lines.erase(0);
        for (const std::string& word : words) is_right &= text.find(word) != std::string::npos;
        if (is_right && lines == marked_lines(name)) return testing::AssertionSuccess();
        return testing::AssertionFailure() << testing::PrintToString(marked_lines(name)) << " were marked" << text;
    }

    static std::string text_of(const heddle::Examination& found) {
        std::string text;
        for (const heddle::Defect& each : found.defects)
            text += '\n' + to_string(each.place) + ": " + each.message + ". " + each.advice;
        return text;
    }

    std::size_t elements = 4096;  ///< A multiple of 64.
    std::uint64_t budget = 2'000'000;
    std::optional<std::size_t> nan_at;  ///< In `x`.
    std::span<int> b;                   ///< As the last launch left it.

private:
    [[nodiscard]] std::set<int> marked_lines(const std::string& name) const {
        std::set<int> lines;
        std::istringstream stream(text_);
        bool is_inside = false;
        int number = 1;
        for (std::string line; std::getline(stream, line); ++number) {
            if (line.find("KERNEL(") != std::string::npos) is_inside = line.find('(' + name + ')') != std::string::npos;
            if (is_inside && line.ends_with("// here")) lines.insert(number);
        }
        return lines;
    }

    std::string text_;
    heddle::simulator::Module module_;
    std::shared_ptr<std::byte> memory_;
};

}  // namespace support
