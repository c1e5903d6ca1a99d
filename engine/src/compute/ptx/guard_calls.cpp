// Guards on calls. Every device function gains three parameters: the launch's ticket, the kernel's GuardFrame and the
// innermost GuardFrame. Frames are a shadow stack, which tells the runtime which local and shared objects exist.
#include <heddle/detail/guard_abi.h>
#include <heddle/detail/kernel_log.h>

#include "compute/ptx/guard_access.h"
#include "compute/ptx/guard_passes.h"

namespace heddle::ptx {
namespace {

using detail::FindingKind, detail::GuardFrame, detail::GuardRange;

constexpr std::string_view root_register = "%hg_root";

bool looks_up(const Body& body) {
    return body.needs.looks_up;
}

bool allocates(const Body& body) {
    return std::ranges::count(body.function.body, "alloca", &Statement::opcode) > 0;
}

bool tests_stack(const Body& body, const CallGraph& graph) {
    return graph.is_recursive(body) || allocates(body);
}

/// The statement's own guard, to put before an instruction.
std::string guard_of(const Statement& statement) {
    return statement.guard.empty() ? "" : fmt::format("@{}{} ", statement.is_guard_negated ? "!" : "", statement.guard);
}

class CallGuard {
public:
    CallGuard(Body& body, const CallGraph& graph) : body_(body), graph_(graph) {}

    void run() {
        open_frame();
        for (const CallGraph::Call& call : graph_.calls_in(body_)) guard_call(call);
        const Statement* last = nullptr;
        for (std::size_t at = 0; at < body_.size(); ++at) {
            const Statement& statement = body_[at];
            if (statement.kind == Statement::Kind::instruction) guard_instruction(at);
            if (statement.kind == Statement::Kind::instruction || body_.is_target[at]) last = &statement;
            if (statement.kind == Statement::Kind::mark && statement.opcode == "assertion")
                body_.edits[at].before += report("", FindingKind::assertion, body_.add_site(at, "assertion"));
        }
        // Where the compiler has proved that behaviour is undefined, the code just ends.
        if (last == nullptr || !last->guard.empty() || !is_any_of(last->opcode, {"ret", "exit", "bra", "brx", "trap"}))
            body_.epilogue += trap("", body_.add_site(std::max<std::size_t>(body_.size(), 1) - 1, "trap"));
    }

private:
    static std::string report(const std::string& guard, FindingKind kind, unsigned site,
                              std::string_view address = "0") {
        return fmt::format("{}call heddle_guard_report, ({}, {}, {}, 0, 0, {});\n", guard, static_cast<unsigned>(kind),
                           site, address, ticket_register);
    }

    static std::string trap(const std::string& guard, unsigned site, std::string_view address = "0") {
        return report(guard, FindingKind::trap, site, address) + guard + "exit;\n";
    }

    std::string test_stack(std::string_view more_bytes, std::size_t at) {
        return fmt::format("call heddle_guard_stack, ({}, {}, {}, {}, {});\n", root_register, frame_register,
                           more_bytes, body_.add_site(at, "stack"), ticket_register);
    }

    /// A kernel lists the shared variables of its callees too, since those outlive the calls.
    [[nodiscard]] std::vector<const Variable*> list_objects() const {
        std::vector<const Variable*> objects;
        const bool converts_parameters = std::ranges::any_of(
            body_.function.body, [](const Statement& each) { return each.opcode == "cvta" && each.has("param"); });
        for (const Body* each : graph_.reached_from(body_)) {
            for (const Variable* variable : each->addressed) {
                const Space space = each->space_of_address(*variable);
                const bool is_own =
                    each == &body_ && (space == Space::local || (space == Space::param && converts_parameters));
                if (variable->scope == 0 && (is_own || (space == Space::shared && body_.function.is_kernel)) &&
                    std::ranges::count(objects, variable) == 0)
                    objects.push_back(variable);
            }
        }
        return objects;
    }

    void open_frame() {
        const bool is_kernel = body_.function.is_kernel;
        const auto tests = [&](const Body& each) { return tests_stack(each, graph_); };
        const bool measures = is_kernel ? graph_.reaches(body_, tests) : tests(body_);
        if (graph_.reaches(body_, looks_up)) objects_ = list_objects();
        if (objects_.empty() && !measures) return;

        std::string& code = body_.prologue;
        range_count_ = objects_.size() + (allocates(body_) ? 1 : 0);
        code += fmt::format(".local .align 8 .b8 heddle_frame[{}];\n", offset_of(range_count_));
        caller_ = body_.compute(code, "b64", "mov.u64", frame_register);
        code += fmt::format("cvta.local.u64 {}, heddle_frame;\n", frame_register);
        if (is_kernel) code += fmt::format("mov.u64 {}, {};\n", root_register, frame_register);
        if (is_kernel && measures)
            code += fmt::format("st.local.u32 [heddle_frame+{}], 0;\n", offsetof(GuardFrame, calls));
        if (graph_.is_recursive(body_)) code += test_stack("0", 0);
        if (allocates(body_)) store_range(code, objects_.size(), "0", "0", GuardRange::Kind::own);
        // Most calls that need a frame are rare ones, to printf.
        fills_at_calls_ = !looks_up(body_) && body_.module.options.has_fast_paths;
        if (!fills_at_calls_) fill_frame(code);
    }

    static std::size_t offset_of(std::size_t range) { return sizeof(GuardFrame) + range * sizeof(GuardRange); }

    static void store_range(std::string& code, std::size_t index, const std::string& start, const std::string& size,
                            GuardRange::Kind kind) {
        std::size_t offset = offset_of(index);
        for (const std::string& word : {start, size, std::to_string(static_cast<unsigned>(kind))})
            code += fmt::format("st.local.u64 [heddle_frame+{}], {};\n", std::exchange(offset, offset + 8), word);
    }

    void fill_frame(std::string& code) {
        code += fmt::format("st.local.u64 [heddle_frame], {};\nst.local.u32 [heddle_frame+{}], {};\n", caller_,
                            offsetof(GuardFrame, range_count), range_count_);
        for (std::size_t i = 0; i < objects_.size(); ++i) {
            const Origin origin{Origin::Kind::variable, objects_[i]};
            const std::string start = start_of(body_, code, origin, Space::generic, true);
            const bool is_constant = body_.space_of_address(*objects_[i]) == Space::param;
            store_range(code, i, start, limit_of(body_, code, origin, 1, true),
                        is_constant ? GuardRange::Kind::constant : GuardRange::Kind::own);
        }
    }

    /// A function's last range spans all that it has allocated.
    void guard_alloca(std::size_t at) {
        const Statement& instruction = body_[at];
        const auto widen = [&](std::string& code, const Operand& operand) {
            return body_.compute(code, "b64", instruction.has("u64") ? "mov.u64" : "cvt.u64.u32", operand.text);
        };
        const std::string size = widen(body_.edits[at].before, instruction.operands.at(1));
        body_.edits[at].before += test_stack(size, at);
        std::string& code = body_.edits[at].after;
        const auto compute = [&](const char* opcode, const auto&... in) {
            return body_.compute(code, "b64", opcode, in...);
        };
        const auto load = [&](std::size_t word) {
            return compute("ld.local.u64", fmt::format("[heddle_frame+{}]", offset_of(objects_.size()) + 8 * word));
        };
        const std::string start = compute("cvta.local.u64", widen(code, instruction.operands[0]));
        const std::string old_start = load(0), old_end = compute("add.s64", old_start, load(1));
        const std::string is_first = body_.compute(code, "pred", "setp.eq.u64", old_start, 0);
        const std::string low = compute("min.u64", start, compute("selp.b64", start, old_start, is_first));
        const std::string high = compute("max.u64", compute("add.s64", start, size), old_end);
        store_range(code, objects_.size(), low, compute("sub.s64", high, low), GuardRange::Kind::own);
        // The frame's own address does not show how much it has allocated already.
        code += fmt::format("call heddle_guard_stack, ({}, {}, 0, {}, {});\n", root_register, start,
                            body_.add_site(at, "stack"), ticket_register);
    }

    /// A warp operation is an illegal instruction for a thread that is not in its own mask.
    void guard_warp_mask(std::size_t at) {
        const Operand &mask = body_[at].operands.back(), *value = &mask;
        if (const auto writer = body_.sole_writer(mask.name, at); writer && body_[*writer].opcode == "mov")
            value = &body_[*writer].operands.back();
        if (!body_[at].guard.empty() || (value->kind == Operand::Kind::integer && static_cast<int>(value->value) == -1))
            return;
        std::string& code = body_.edits[at].before;
        const std::string lane = body_.compute(code, "b32", "mov.u32", "%lanemask_eq");
        const std::string is_bad =
            body_.compute(code, "pred", "setp.eq.u32", body_.compute(code, "b32", "and.b32", lane, mask.text), 0);
        code += trap('@' + is_bad + ' ', body_.add_site(at, "mask", {.place = {}, .object = "a warp mask"}));
        body_.edits[at].splits = true;
    }

    void guard_instruction(std::size_t at) {
        const Statement& instruction = body_[at];
        const std::string_view opcode = instruction.opcode;
        Body::Edit& edit = body_.edits[at];
        if (opcode == "trap" || opcode == "brkpt") {
            edit.replacement = trap(guard_of(instruction), body_.add_site(at, "trap"));
        } else if (opcode == "brx" && instruction.guard.empty()) {
            const std::string is_bad = body_.compute(edit.before, "pred", "setp.ge.u32",
                                                     instruction.operands.at(0).text, body_.targets_of(at).size());
            edit.before += trap('@' + is_bad + ' ', body_.add_site(at, "trap"));
        } else if (instruction.has("sync") && !instruction.operands.empty() &&
                   (instruction.has("warp") || is_any_of(opcode, {"shfl", "vote", "match", "redux"}))) {
            guard_warp_mask(at);
        } else if (opcode == "alloca") {
            guard_alloca(at);
        } else if (is_any_of(opcode, {"bar", "barrier"}) && !instruction.has("warp") &&
                   instruction.operands.size() > (instruction.has("red") ? 3U : 1U)) {
            body_.unguarded.insert("its barriers for a number of threads, which may wait for one that was stopped");
        }
    }

    void test_target(std::string& code, const CallGraph::Call& call) {
        const std::string_view target = body_[call.at].operands[call.operand].name;
        const std::string is_bad = body_.compute(code, "pred", "setp.eq.u64", target, target);
        for (const Body* callee : call.callees) {
            const std::string address = body_.compute(code, "b64", "mov.u64", callee->function.name);
            code += fmt::format("setp.ne.and.u64 {0}, {1}, {2}, {0};\n", is_bad, target, address);
        }
        code += trap('@' + is_bad + ' ', body_.add_site(call.at, "call", {.place = {}, .object = "a function pointer"}),
                     target);
        const std::string log = body_.compute(code, "b64", "ld.const.u64", "[heddle_log]");
        code += fmt::format("st.global.u32 [{}+{}], 1;\n", log, offsetof(detail::KernelLog, strayed));
    }

    void guard_call(const CallGraph::Call& call) {
        const Statement& instruction = body_[call.at];
        std::string name(instruction.operands[call.operand].text), more;
        if (call.is_indirect || !call.callees.empty()) {
            std::string& code = body_.edits[call.start].before;
            if (fills_at_calls_ && graph_.reaches(call, looks_up)) fill_frame(code);
            if (call.is_indirect) test_target(code, call);
            more = fmt::format("{}, {}, {}", ticket_register, root_register, frame_register);
        } else if (is_any_of(name, {"malloc", "free", "__assertfail"})) {
            const bool is_heap = name != "__assertfail";
            body_.needs.uses_heap |= is_heap;
            const unsigned site =
                body_.add_site(call.at, "library", {.place = {}, .object = is_heap ? "the heap" : ""});
            more = fmt::format("{}, {}", site, ticket_register);
            name = "heddle_guard_" + name.substr(name.find_first_not_of('_'));
        } else {
            body_.unguarded.insert(name == "vprintf" ? "a library's calls of printf" : "its calls of " + name);
            return;
        }
        std::map<std::size_t, std::string> operands{{call.operand, name}};
        const std::size_t list = call.operand + 1;
        if (list < instruction.operands.size() && instruction.operands[list].kind == Operand::Kind::list) {
            operands[list] = "(";
            for (const Operand& argument : instruction.operands[list].parts)
                operands[list].append(argument.text) += ", ";
            operands[list] += more + ')';
        } else {
            operands[call.operand] += ", (" + more + ')';
        }
        body_.edits[call.at].replacement = guard_of(instruction) + render(instruction, operands);
    }

    Body& body_;
    const CallGraph& graph_;
    std::vector<const Variable*> objects_;
    std::size_t range_count_ = 0;
    std::string caller_;
    bool fills_at_calls_ = false;
};

/// An upper bound on a function's stack frame: its variables, the registers that it saves or spills, and its guards'.
std::uint64_t frame_bytes(const Body& body) {
    std::uint64_t variables = 0, registers = 0;
    for (const std::vector<Variable>* list : {&body.function.variables, &body.function.parameters}) {
        for (const Variable& each : *list) {
            if (each.space == Space::local || (each.space == Space::param && each.size_bytes > 8))
                variables += each.size_bytes + each.alignment_bytes;
        }
    }
    for (const Body::Register& each : body.registers)
        registers += std::max<std::uint64_t>(each.variable->size_bytes, 4);
    return variables + std::min<std::uint64_t>(registers, 4096) + body.addressed.size() * sizeof(GuardRange) + 256;
}

/// The most stack that a call can take before a recursive function tests it again.
std::uint64_t untested_bytes(const Body& body, const CallGraph& graph, std::map<const Body*, std::uint64_t>& known) {
    if (const auto found = known.find(&body); found != known.end()) return found->second;
    std::uint64_t deepest = 0;
    for (const CallGraph::Call& call : graph.calls_in(body)) {
        for (const Body* callee : call.callees)
            deepest = std::max(
                deepest, graph.is_recursive(*callee) ? frame_bytes(*callee) : untested_bytes(*callee, graph, known));
    }
    return known[&body] = deepest + (body.function.is_kernel ? 0 : frame_bytes(body));
}

}  // namespace

void guard_calls(Body& body, const CallGraph& graph) {
    CallGuard(body, graph).run();
}

void sum_up_kernel(Body& kernel, const CallGraph& graph) {
    constexpr std::uint64_t runtime_bytes = 1024;
    std::map<const Body*, std::uint64_t> known;
    std::uint64_t spare_bytes = 0;
    bool has_unknown_stack = false;
    for (const Body* each : graph.reached_from(kernel)) {
        kernel.needs.looks_up |= each->needs.looks_up || each->needs.uses_heap;
        kernel.needs.uses_heap |= each->needs.uses_heap;
        if (each != &kernel) kernel.unguarded.insert(each->unguarded.begin(), each->unguarded.end());
        spare_bytes = std::max(spare_bytes, untested_bytes(*each, graph, known));
        has_unknown_stack |=
            tests_stack(*each, graph) || std::ranges::any_of(graph.calls_in(*each), &CallGraph::Call::is_indirect);
    }
    if (has_unknown_stack)
        kernel.needs.spare_stack_bytes =
            static_cast<unsigned>(std::min<std::uint64_t>(spare_bytes + runtime_bytes, 1U << 30U));
    for (const Variable& parameter : kernel.function.parameters)
        kernel.needs.parameter_bytes.push_back(static_cast<unsigned>(parameter.size_bytes));
}

}  // namespace heddle::ptx
