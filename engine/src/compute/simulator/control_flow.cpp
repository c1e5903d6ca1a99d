#include "compute/simulator/control_flow.h"

#include <algorithm>
#include <cstddef>
#include <utility>

namespace heddle::simulator {
namespace {

using Node = ControlFlow::Node;
using Graph = std::vector<std::vector<Node>>;

/// A depth-first search, with its own stack since a function may be very long.
template <class Enter, class Leave>
void search(const Graph& graph, Node start, const Enter& enter, const Leave& leave) {
    std::vector<bool> is_seen(graph.size());
    std::vector<std::pair<Node, std::size_t>> stack{{start, 0}};
    is_seen[start] = true;
    while (!stack.empty()) {
        const Node node = stack.back().first;
        const std::size_t edge = stack.back().second++;
        if (edge == graph[node].size()) {
            leave(node);
            stack.pop_back();
        } else if (const Node next = graph[node][edge]; !is_seen[next]) {
            is_seen[next] = true;
            enter(next);
            stack.emplace_back(next, 0);
        }
    }
}

}  // namespace

ControlFlow::ControlFlow(const Graph& successors, std::uint32_t first_step) : places_(successors.size() + 1) {
    std::vector<Node> sorted;
    search(
        successors, 0, [](Node) {}, [&](Node node) { sorted.push_back(node); });
    std::ranges::reverse(sorted);
    Graph predecessors(successors.size());
    for (std::uint32_t number = 0; number < sorted.size(); ++number) {
        places_[sorted[number]].number = number;
        for (const Node next : successors[sorted[number]]) predecessors[next].push_back(sorted[number]);
    }

    // A natural loop is all that reaches a backward edge without passing its head. Inner loops come later, and win.
    const auto outside = static_cast<Node>(successors.size());
    std::vector<Node> head_of(successors.size(), outside);
    for (const Node head : sorted) {
        for (std::vector<Node> pending = predecessors[head]; !pending.empty();) {
            const Node node = pending.back();
            pending.pop_back();
            if (places_[node].number <= places_[head].number || head_of[node] == head) continue;
            head_of[node] = head;
            pending.insert(pending.end(), predecessors[node].begin(), predecessors[node].end());
        }
    }

    Graph members(successors.size() + 1);
    for (const Node node : sorted) members[head_of[node]].push_back(node);
    std::uint32_t rank = 2 * first_step;  // Each node takes two.
    const auto enter = [&](Node node) {
        places_[node].step = first_step + static_cast<std::uint32_t>(order_.size());
        places_[node].rank = rank++;
        order_.push_back(node);
    };
    search(members, outside, enter, [&](Node node) { places_[node].end_rank = rank++; });
}

Target ControlFlow::edge(Node from, Node to) const {
    if (places_[to].number > places_[from].number) return entering(to);
    return {places_[to].step, places_[to].end_rank, true};
}

}  // namespace heddle::simulator
