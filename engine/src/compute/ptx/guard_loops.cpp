// The deadline. A depth-first search finds a function's back edges, and each loop's header counts in a register and
// polls the clock now and then.
#include <heddle/detail/guard_abi.h>

#include "compute/ptx/guard_launch.h"
#include "compute/ptx/guard_passes.h"

namespace heddle::ptx {
namespace {

using detail::LoopBits;

std::vector<std::size_t> successors_of(const Body& body, std::size_t at) {
    std::vector<std::size_t> next = body.targets_of(at);
    const Statement& statement = body[at];
    const bool leaves = statement.kind == Statement::Kind::instruction && statement.guard.empty() &&
                        is_any_of(statement.opcode, {"bra", "brx", "ret", "exit", "trap"});
    if (!leaves && at + 1 < body.size()) next.push_back(at + 1);
    return next;
}

/// A site too large for a key is left out.
unsigned key_of(unsigned depth, unsigned site) {
    return depth << LoopBits::depth_shift | (site >> LoopBits::depth_shift == 0 ? site : 0);
}

/// One thread of some blocks polls, which is what stops a long grid of short blocks.
void guard_start(Body& kernel) {
    std::string& code = kernel.prologue;
    const std::size_t flag =
        kernel.needs.number * sizeof(detail::GuardState) + offsetof(detail::GuardState, is_stopped);
    const std::string is_stopped =
        kernel.compute(code, "b32", "ld.global.u32", fmt::format("[{}+{}]", guard_states_symbol, flag));
    std::string sample = kernel.compute(code, "b32", "mov.u32", "%ctaid.x");
    for (const char* index : {"%ctaid.y", "%ctaid.z"})
        sample = kernel.compute(code, "b32", "add.s32", sample, kernel.compute(code, "b32", "mov.u32", index));
    sample = kernel.compute(code, "b32", "and.b32", sample, 31);
    sample = kernel.compute(code, "b32", "or.b32", sample, kernel.compute(code, "b32", "mov.u32", "%tid.x"));
    const std::string polls = kernel.compute(code, "pred", "setp.eq.u32", sample, 0);
    const std::string ends = kernel.compute(code, "pred", "setp.ne.u32", is_stopped, 0);
    code += fmt::format("@{} exit;\n@{} call ({}), heddle_guard_poll, (0, {}, {});\n", ends, polls,
                        kernel.add_register("b32"), key_of(LoopBits::no_loop, kernel.add_site(0, "start")),
                        ticket_register);
}

}  // namespace

std::vector<Loop> find_loops(const Body& body) {
    if (body.size() == 0) return {};
    std::vector<std::vector<std::size_t>> predecessors(body.size());
    std::map<std::size_t, std::vector<std::size_t>> latches;  // By header.
    enum State : char { unseen, on_path, done };
    std::vector<State> states(body.size(), unseen);
    std::vector<std::pair<std::size_t, std::vector<std::size_t>>> path{{0, successors_of(body, 0)}};
    for (states[0] = on_path; !path.empty();) {
        const std::size_t at = path.back().first;
        if (path.back().second.empty()) {
            states[at] = done;
            path.pop_back();
            continue;
        }
        const std::size_t next = path.back().second.back();
        path.back().second.pop_back();
        predecessors[next].push_back(at);
        if (states[next] == on_path) latches[next].push_back(at);
        if (states[next] != unseen) continue;
        states[next] = on_path;
        path.emplace_back(next, successors_of(body, next));
    }

    std::vector<Loop> loops;
    for (auto& [header, open] : latches) {
        Loop& loop = loops.emplace_back(Loop{header, std::ranges::max(open), std::vector<bool>(body.size())});
        for (loop.contains[header] = true; !open.empty();) {
            const std::size_t at = open.back();
            open.pop_back();
            if (!loop.contains[at]) open.insert(open.end(), predecessors[at].begin(), predecessors[at].end());
            loop.contains[at] = true;
        }
    }
    return loops;
}

void guard_loops(Body& body, const CallGraph& graph) {
    if (body.function.is_kernel) guard_start(body);
    const std::vector<Loop> loops = find_loops(body);
    if (loops.empty()) return;
    const std::string counter = body.compute(body.prologue, "b32", "mov.u32", 0);
    const auto count = [&](std::string& code, unsigned amount, unsigned key, bool is_outer) {
        code += fmt::format("add.s32 {0}, {0}, {1};\n", counter, amount);
        const std::string bits =
            body.compute(code, "b32", "and.b32", counter, LoopBits::due | (is_outer ? LoopBits::is_stopping : 0));
        const std::string is_due = body.compute(code, "pred", "setp.ne.u32", bits, 0);
        code += fmt::format("@{0} call ({1}), heddle_guard_poll, ({1}, {2}, {3});\n", is_due, counter, key,
                            ticket_register);
    };

    std::vector<unsigned> keys;
    for (const Loop& loop : loops) {
        const auto around = std::ranges::count_if(loops, [&](const Loop& each) { return each.contains[loop.header]; });
        const auto inside = std::ranges::count_if(loops, [&](const Loop& each) { return loop.contains[each.header]; });
        keys.push_back(key_of(std::min(static_cast<unsigned>(around - 1), LoopBits::max_depth),
                              body.add_site(loop.latch, "loop")));
        // A pragma has to stay at the top of its loop.
        std::size_t top = loop.header;
        while (top + 1 < body.size() && body[top + 1].opcode == "pragma") ++top;
        count(body.edits[top].after, 1, keys.back(), inside > 1);
    }

    // A callee's counter starts afresh, so it may do a whole count's work unseen.
    const auto repeats = [&](const Body& each) { return graph.has_loops(each) || graph.is_recursive(each); };
    for (const CallGraph::Call& call : graph.calls_in(body)) {
        std::optional<unsigned> innermost;
        for (std::size_t i = 0; i < loops.size(); ++i) {
            if (loops[i].contains[call.at]) innermost = std::max(innermost.value_or(0), keys[i]);
        }
        if (innermost && graph.reaches(call, repeats))
            count(body.edits[call.start].before, LoopBits::due / 8, *innermost, true);
    }
}

}  // namespace heddle::ptx
