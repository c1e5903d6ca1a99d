// Runs the guards' passes, and splices their edits and the runtime into the module's text.
#include "compute/ptx/guard.h"

#include <heddle/detail/guard_abi.h>

#include "compute/ptx/guard_launch.h"
#include "compute/ptx/guard_passes.h"
#include "core/text.h"

namespace heddle::ptx {
namespace {

class Splicer {
public:
    void replace(std::string_view old, std::string text) { splices_.push_back({old, std::move(text)}); }
    void insert_before(std::string_view old, std::string text) { replace(old.substr(0, 0), std::move(text)); }
    void insert_after(std::string_view old, std::string text) { replace(old.substr(old.size()), std::move(text)); }

    /// Adds to the end of a list in parentheses, or makes one.
    void extend_list(std::string_view list, const std::string& more) {
        if (list.empty()) return replace(list, '(' + more + ')');
        const bool is_empty = core::trim(list.substr(1, list.size() - 2)).empty();
        insert_before(list.substr(list.size() - 1), (is_empty ? "" : ", ") + more);
    }

    /// Insertions at one place keep their order, and come before a replacement there.
    std::string apply(std::string_view text) {
        std::ranges::stable_sort(splices_, {},
                                 [](const Splice& each) { return std::pair(each.old.data(), each.old.size()); });
        std::string result;
        const char* done = text.data();
        for (const Splice& splice : splices_) {
            if (splice.old.data() < done) continue;
            result.append(done, splice.old.data()).append(splice.text);
            done = splice.old.data() + splice.old.size();
        }
        return result.append(done, text.data() + text.size());
    }

private:
    struct Splice {
        std::string_view old;
        std::string text;
    };

    std::vector<Splice> splices_;
};

std::string context_parameters(bool are_named) {
    return are_named ? ".param .b32 heddle_ticket, .param .b64 heddle_root, .param .b64 heddle_caller"
                     : ".param .b32 _, .param .b64 _, .param .b64 _";
}

/// Declares and sets the registers that all guards rely on.
std::string load_context(const Function& function) {
    return ".reg .b32 %hg_ticket;\n.reg .b64 %hg_root, %hg_frame;\n" +
           (function.is_kernel
                ? fmt::format("ld.param.u32 %hg_ticket, [{}];\nmov.u64 %hg_root, 0;\nmov.u64 %hg_frame, 0;\n",
                              guard_argument)
                : "ld.param.u32 %hg_ticket, [heddle_ticket];\nld.param.u64 %hg_root, [heddle_root];\n"
                  "ld.param.u64 %hg_frame, [heddle_caller];\n");
}

void splice_body(Splicer& splicer, const Body& body) {
    const std::string_view braces = body.function.body_text, close = braces.substr(braces.size() - 1);
    // Debugging code has a label before the last of its declarations.
    std::size_t first = 0;
    while (first < body.size() && !body.is_target[first] &&
           (body[first].kind == Statement::Kind::declaration || body[first].kind == Statement::Kind::label))
        ++first;
    splicer.insert_before(first < body.size() ? body[first].text : close,
                          body.declarations() + load_context(body.function) + body.prologue);
    for (std::size_t at = 0; at < body.size(); ++at) {
        const Body::Edit& edit = body.edits[at];
        const std::string_view text = body[at].text;
        if (!edit.before.empty()) splicer.insert_before(text, edit.before);
        if (edit.replacement) splicer.replace(text, *edit.replacement);
        if (!edit.after.empty()) splicer.insert_after(text, '\n' + edit.after);
        if (body[at].kind == Statement::Kind::directive && body[at].opcode == "callprototype") {
            // The last list is the parameters', unless the name comes after it.
            const std::size_t open = text.rfind('('), end = text.rfind(')') + 1, name = text.rfind('_') + 1;
            splicer.extend_list(name > end ? text.substr(name, 0) : text.substr(open, end - open),
                                context_parameters(false));
        }
    }
    splicer.insert_before(close, body.epilogue);
}

void splice_kernel_header(Splicer& splicer, const Function& kernel, const source::GuardNeeds& needs,
                          const GuardOptions& options) {
    const std::size_t size_bytes = sizeof(std::uint64_t) + needs.bounds.size() * sizeof(PackedBound);
    splicer.extend_list(kernel.parameters_text, fmt::format(".param .align 8 .b8 {}[{}]", guard_argument, size_bytes));
    const auto plain = options.plain_registers.find(std::string(kernel.name));
    const bool has_bounds = std::ranges::any_of(kernel.directives, [](const Statement& each) {
        return is_any_of(each.opcode, {"maxntid", "reqntid", "maxnreg"});
    });
    const unsigned limit =
        plain != options.plain_registers.end() ? guarded_register_limit(plain->second) : registers_for_any_block;
    if (kernel.is_defined() && !has_bounds)
        splicer.insert_before(kernel.body_text, fmt::format(".maxnreg {}\n", limit));
}

/// The table of the global and constant variables that a pointer could lead to.
std::string list_variables(const GuardedModule& module, const std::deque<Body>& bodies) {
    std::set<std::string_view> addressed;
    for (const Variable& variable : module.program.variables) {
        for (const Relocation& relocation : variable.relocations) addressed.insert(relocation.symbol);
    }
    for (const Body& body : bodies) {
        for (const Variable* variable : body.addressed) addressed.insert(variable->name);
    }
    std::string words;
    std::size_t count = 1;
    for (const Variable& variable : module.program.variables) {
        const bool is_constant = variable.space == Space::constant;
        if ((!is_constant && variable.space != Space::global) || variable.size_bytes == 0 ||
            !addressed.contains(variable.name))
            continue;
        using Kind = detail::GuardRange::Kind;
        words += fmt::format("generic({}), {}, {}, ", variable.name, variable.size_bytes,
                             static_cast<unsigned>(is_constant ? Kind::constant : Kind::own));
        ++count;
    }
    return fmt::format(".global .align 8 .u64 heddle_guard_variables[{}] = {{{}0, 0, 0}};\n", 3 * count, words);
}

std::string list_accesses(const GuardedModule& module) {
    std::string words;
    for (const detail::GuardAccess& access : module.accesses)
        words +=
            fmt::format("{}, ", std::uint64_t{access.bits} << 32U | static_cast<std::uint32_t>(access.offset_bytes));
    return fmt::format(".global .align 8 .u64 heddle_guard_accesses[{}] = {{{}0}};\n", module.accesses.size() + 1,
                       words);
}

/// The runtime's functions that `code` calls, and those that they call.
std::string link_runtime(const Program& runtime, const Program& program, std::string_view code) {
    std::string text;
    // Each is defined before its callers.
    for (std::size_t left = runtime.functions.size(); left > 0; --left) {
        const Function* function = &runtime.functions[left - 1];
        const std::string call = std::string(function->name) + ',';
        if (!core::contains(text, call) && (function->is_extern || !core::contains(code, call))) continue;
        if (function->is_extern && program.find_function(function->name) != nullptr) continue;
        const std::size_t start = function->is_extern ? 0 : function->text.find(".func");
        text.insert(0, std::string(function->text.substr(start)) + '\n');
    }
    return text;
}

}  // namespace

Guarded add_guards(const Program& program, const Program& runtime, const GuardOptions& options) {
    GuardedModule module(program, options);
    std::deque<Body> bodies;
    unsigned kernels = 0;
    for (const Function& function : program.functions) {
        if (!function.is_defined()) continue;
        Body& body = bodies.emplace_back(module, function);
        if (function.is_kernel) body.needs.number = kernels++;
        guard_accesses(body);
    }
    const CallGraph graph(bodies);
    for (Body& body : bodies) {
        guard_loops(body, graph);
        guard_calls(body, graph);
        keep_contractions(body);
    }

    Guarded guarded;
    Splicer splicer;
    std::string shared, code;
    for (Body& body : bodies) {
        splice_body(splicer, body);
        code += body.prologue + body.epilogue;
        for (const Body::Edit& edit : body.edits) code += edit.before + edit.replacement.value_or("") + edit.after;
        // A kernel has to be able to name its callees' shared variables.
        for (const Variable& variable : body.function.variables) {
            if (body.function.is_kernel || variable.space != Space::shared || variable.scope != 0) continue;
            splicer.replace(variable.text, "");
            shared.append(variable.text) += '\n';
        }
        if (!body.function.is_kernel) continue;
        sum_up_kernel(body, graph);
        const std::string name(body.function.name);
        guarded.needs[name] = body.needs;
        guarded.unguarded[name] = core::join({body.unguarded.begin(), body.unguarded.end()}, ", and ");
    }
    for (const Function& function : program.functions) {
        if (function.is_kernel && !function.is_extern)
            splice_kernel_header(splicer, function, guarded.needs[std::string(function.name)], options);
        else if (!function.is_extern)
            splicer.extend_list(function.parameters_text, context_parameters(true));
    }

    if (!bodies.empty()) {
        const std::string linked = link_runtime(runtime, program, code);
        const std::string tables =
            fmt::format(".visible .global .align 8 .b8 {}[{}];\n.global .align 4 .u32 heddle_guard_reported[{}];\n{}",
                        guard_states_symbol, std::max(kernels, 1U) * sizeof(detail::GuardState), module.sites.size(),
                        core::contains(linked, "heddle_guard_variables") ? list_variables(module, bodies) : "");
        splicer.insert_before(bodies[0].function.text, shared + tables + list_accesses(module) + linked);
    }
    guarded.text = splicer.apply(program.text);
    guarded.sites = std::move(module.sites);
    return guarded;
}

}  // namespace heddle::ptx
