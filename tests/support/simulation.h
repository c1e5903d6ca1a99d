// Runs a kernel `k(out)` in the warp simulator.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "compute/simulator/simulator.h"
#include "support/checks.h"
#include "support/ptx_texts.h"

namespace support {

template <class T>
std::span<std::byte> bytes_of(std::vector<T>& values) {
    return std::as_writable_bytes(std::span(values));
}

struct Simulation {
    explicit Simulation(std::string ptx, const heddle::simulator::ModuleOptions& options = {})
        : module(std::move(ptx), options), kernel(module, "k") {}

    /// `out` has an element for each thread of a block.
    heddle::simulator::Outcome run(heddle::simulator::Launch launch, heddle::simulator::Observer* observer = nullptr) {
        out.assign(launch.block.count(), 0);
        launch.arguments = kernel.pack_values(out.data());
        launch.memory = {bytes_of(out)};
        return kernel.run(launch, observer);
    }

    heddle::simulator::Module module;
    heddle::simulator::Kernel kernel;
    std::vector<std::uint64_t> out;
};

}  // namespace support
