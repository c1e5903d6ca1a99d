// Turns a scene's steps into plain C++ on heddle/detail/steps.cuh, which every compiler then checks.
#pragma once

#include <utility>

#include "compute/source/outline.h"

namespace heddle::source {

/// A `kernel<<<...>>>`.
struct HostLaunch {
    Tokens kernel;
    Tokens open, close;  ///< Each is two tokens. `close` is empty if it is missing.
};

/// `tokens` may be a file as it is spelled, with the definitions of its macros.
std::vector<HostLaunch> find_launches(Tokens tokens);

/// The namespaces around a token that is within a declaration.
Scope scope_around(const Token& token, const Outline& outline);

/// Whether steps have a stand-in for that name of CUDA's runtime API.
bool is_runtime_name(const Token& token);

/// The code for one AT_START or EVERY_FRAME.
struct StepsCode {
    /// Takes the place of the word. It makes the block a method of a struct, whose members are the buffers and inputs
    /// that the block names. So those are seen only in steps, and a local variable may hide one.
    std::string head;
    std::string call;
    /// The number and the alias of each buffer's type as `head` spells it, for the compiler to confirm.
    std::vector<std::pair<std::size_t, std::string>> buffer_types = {};
};

/// `items` are all of the scene's declarations, and `number` is the index of the steps among them.
StepsCode write_steps(const std::vector<const MacroDeclaration*>& items, std::size_t number, const Outline& outline);

/// The `__constant__` variables that have no initialiser, and that no call of cudaMemcpyToSymbol names.
std::vector<const Token*> find_unset_symbols(Tokens tokens, const Outline& outline);

}  // namespace heddle::source
