// The warp simulator: a SIMT interpreter that runs PTX on the CPU, 32 lanes at a time. See docs/simulator.md.
//
//     simulator::Module module(ptx_text);
//     const simulator::Kernel kernel(module, "scale");
//     std::vector<float> data(1000);
//     const simulator::Outcome outcome = kernel.run({.grid = {4},
//                                                    .block = {256},
//                                                    .arguments = kernel.pack_values(data.data(), 1000),
//                                                    .memory = {std::as_writable_bytes(std::span(data))}});
//
// A Module must outlive its Kernels, and a Kernel the Instructions that its Outcomes point to.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compute/ptx/program.h"
#include "compute/simulator/instruction.h"
#include "compute/simulator/launch.h"
#include "compute/simulator/observer.h"

namespace heddle::simulator {

class Heap;
struct Code;

struct ModuleOptions {
    /// Unused addresses after each shared and constant variable, so that an overrun is a Fault and not an access to the
    /// next one. A multiple of 128 keeps each variable's banks. With none, they are packed as on a GPU.
    std::uint32_t red_zone_bytes = 0;
    std::size_t heap_bytes = std::size_t{8} << 20U;  ///< For `malloc`.
};

/// Loaded PTX, with its global and constant variables and its heap. Those keep their contents between launches.
class Module {
public:
    /// Throws an Error, with the line, if the text is malformed.
    explicit Module(std::string text, const ModuleOptions& options = {});
    ~Module();
    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;

    [[nodiscard]] const ptx::Program& program() const { return program_; }
    [[nodiscard]] const ModuleOptions& options() const { return options_; }
    [[nodiscard]] std::span<const Symbol> variables() const { return variables_; }
    /// Null if there is none.
    [[nodiscard]] const Symbol* find_variable(std::string_view name) const;
    /// What a pointer to the function holds. Zero if there is none.
    [[nodiscard]] std::uint64_t address_of_function(std::string_view name) const;
    [[nodiscard]] Heap& heap() { return *heap_; }

private:
    void lay_out_variables();
    void initialise(const ptx::Variable& variable, const Symbol& symbol) const;

    std::string text_;
    ModuleOptions options_;
    ptx::Program program_;
    std::vector<Symbol> variables_;
    std::shared_ptr<std::byte> storage_;
    std::unique_ptr<Heap> heap_;
};

/// A kernel and the functions that it may call, decoded once.
class Kernel {
public:
    /// `name` is the PTX's. Throws an Error, with the line, for an instruction or function that the simulator lacks.
    Kernel(Module& module, std::string_view name);

    [[nodiscard]] std::span<const Instruction> instructions() const;
    /// Each `address` is an offset in Launch::arguments.
    [[nodiscard]] std::span<const Symbol> parameters() const;
    [[nodiscard]] std::span<const Symbol> shared_variables() const;

    /// Lays out arguments that are given as to cuLaunchKernel: a pointer to each.
    [[nodiscard]] std::vector<std::byte> pack(const void* const* arguments) const;
    /// The same from values. Throws if their number or sizes are not the parameters'.
    template <class... Values>
    [[nodiscard]] std::vector<std::byte> pack_values(const Values&... values) const {
        check_sizes({sizeof(Values)...});  // NOLINT(bugprone-sizeof-expression): some are pointers
        return pack(std::array<const void*, sizeof...(Values)>{&values...}.data());
    }

    /// Throws an Error if no GPU would accept the launch. Whatever the kernel then does wrong is in the Outcome.
    Outcome run(const Launch& launch, Observer* observer = nullptr) const;

private:
    void check_sizes(const std::vector<std::size_t>& sizes_bytes) const;

    Module* module_;
    std::shared_ptr<const Code> code_;
};

}  // namespace heddle::simulator
