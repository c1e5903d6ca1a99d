#include "compute/analysis/simulated_launch.h"

#include <algorithm>
#include <utility>

#include "compute/source/assembly.h"

namespace heddle::compute {

SimulatedLaunch::SimulatedLaunch(const simulator::Module& loaded, const simulator::Kernel& decoded,
                                 simulator::Launch given, std::vector<Buffer> named, std::vector<std::string> files,
                                 source::Place kernel_place)
    : module(loaded),
      kernel(decoded),
      launch(std::move(given)),
      buffers(std::move(named)),
      files_(std::move(files)),
      kernel_place_(kernel_place),
      lines_(loaded.program(), files_) {
    for (const Buffer& buffer : buffers) launch.memory.push_back(buffer.bytes);
}

SourceLine SimulatedLaunch::line_of(const simulator::Instruction& instruction,
                                    std::span<const simulator::Instruction* const> calls) const {
    const source::Place place = place_of(instruction, calls);
    return {files_.at(place.file), place.line};
}

source::Place SimulatedLaunch::place_of(const simulator::Instruction& instruction,
                                        std::span<const simulator::Instruction* const> calls) const {
    const auto near = [&](const simulator::Instruction& each) {
        return lines_.place_near(*each.function, static_cast<std::size_t>(each.statement - each.function->body.data()));
    };
    source::Place place = near(instruction);
    for (auto call = calls.rbegin(); place.line == 0 && call != calls.rend(); ++call) place = near(**call);
    return place.line > 0 ? place : kernel_place_;
}

SimulatedLaunch::Array SimulatedLaunch::array_at(simulator::Space space, std::uint64_t address,
                                                 std::uint64_t reach_bytes) const {
    Array nearest;
    std::uint64_t least = reach_bytes + 1;
    const auto consider = [&](std::string_view name, std::uint64_t start, std::uint64_t size, std::size_t element) {
        const std::uint64_t distance = address < start           ? start - address
                                       : address - start >= size ? address - start - size + 1
                                                                 : 0;
        if (distance >= least) return false;
        least = distance;
        nearest = {std::string(name), start, size, element};
        return true;
    };
    bool is_variable = false;
    for (const auto& symbols : {module.variables(), kernel.shared_variables()}) {
        for (const simulator::Symbol& each : symbols) {
            if (each.space == space)
                is_variable |=
                    consider(each.name, each.address, each.is_dynamic ? launch.shared_bytes : each.size_bytes, 0);
        }
    }
    if (is_variable) nearest.name = source::variable_named_by(nearest.name);
    if (space != simulator::Space::global) return nearest;
    for (const Buffer& each : buffers)
        consider(each.name, reinterpret_cast<std::uintptr_t>(each.bytes.data()), each.bytes.size(), each.element_bytes);
    return nearest;
}

}  // namespace heddle::compute
