// Links one kernel: finds the functions and shared variables that it can reach, lays those out, and has each function
// decoded. So an instruction that the simulator lacks matters only to the kernels that might run it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "compute/simulator/code.h"
#include "compute/simulator/simulator.h"

namespace heddle::simulator {

std::shared_ptr<const Code> link(Module& module, std::string_view kernel);

/// What the Decoders of a kernel's functions share.
class Linker {
public:
    Linker(Module& loaded, Code& output);

    void link(const ptx::Function& kernel);

    /// A variable or function of the module. Null if there is none.
    [[nodiscard]] const Symbol* find(std::string_view name) const;
    /// A shared variable that a function declares, or a parameter of the kernel. Otherwise null.
    [[nodiscard]] const Symbol* find(const ptx::Variable& variable) const;
    Slot constant(const Lanes& values);

    Module& module;
    Code& code;

private:
    void reach(std::string_view name);
    void reach(const ptx::Operand& operand);
    void reach_all_pointed_to();
    void lay_out_parameters();
    void lay_out_shared();

    std::map<std::string_view, const ptx::Variable*> unreached_variables_;
    std::map<std::string_view, const ptx::Function*> unreached_functions_;
    std::vector<const ptx::Function*> functions_;
    std::vector<const ptx::Variable*> variables_;
    bool has_reached_all_pointed_to_ = false;
    std::map<std::string_view, Symbol> by_name_;
    std::map<const ptx::Variable*, Symbol> by_declaration_;
    std::map<Lanes, Slot> constants_;
};

}  // namespace heddle::simulator
