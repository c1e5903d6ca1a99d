#include "compute/cpu/guards/loops.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

namespace heddle::compute::cpu_guards {
namespace {

using source::Place, source::Tokens;

/// The index of the last token of the statement that starts at `at`, or the size.
std::size_t end_of_statement(Tokens tokens, std::size_t at) {
    while (at + 1 < tokens.size()) {
        if (tokens[at] == "do")
            ++at;
        else if (tokens[at].is_any_of({"for", "while", "if", "switch"}) && tokens[at + 1] == "(")
            at = source::closing(tokens, at + 1) + 1;
        else
            break;
    }
    if (at >= tokens.size()) return tokens.size();
    return tokens[at] == "{" ? source::closing(tokens, at) : at + source::find(tokens.subspan(at), ";");
}

struct Block {
    std::size_t first, last;  ///< Lines of instructions.
    std::vector<std::size_t> next = {}, previous = {};
};

std::vector<Block> find_blocks(const Listing& listing, const Listing::Function& function) {
    std::set<std::string_view> targets;
    for (std::size_t i = function.first; i < function.end; ++i) {
        const std::optional<Instruction>& instruction = listing.lines[i].instruction;
        if (instruction && instruction->is_jump()) targets.insert(instruction->target());
    }
    std::vector<Block> blocks;
    std::map<std::string_view, std::size_t> labelled;
    bool is_open = false;
    for (std::size_t i = function.first; i < function.end; ++i) {
        const Line& line = listing.lines[i];
        if (line.is_label() && targets.contains(line.label())) {
            labelled[line.label()] = blocks.size();
            is_open = false;
        }
        if (!line.instruction) continue;
        if (!is_open) blocks.push_back({i, i});
        blocks.back().last = i;
        is_open = !line.instruction->is_jump() && line.instruction->falls_through();
    }
    for (std::size_t b = 0; b < blocks.size(); ++b) {
        const Instruction& last = *listing.lines[blocks[b].last].instruction;
        if (last.falls_through() && b + 1 < blocks.size()) blocks[b].next.push_back(b + 1);
        if (labelled.contains(last.target())) blocks[b].next.push_back(labelled[last.target()]);
        for (const std::size_t next : blocks[b].next) blocks[next].previous.push_back(b);
    }
    return blocks;
}

/// Each loop's blocks, by its header. A depth-first search finds the edges that go back to a header.
std::map<std::size_t, std::set<std::size_t>> find_bodies(const std::vector<Block>& blocks) {
    std::map<std::size_t, std::set<std::size_t>> bodies;
    if (blocks.empty()) return bodies;
    std::vector<std::size_t> order(blocks.size()), path{0}, edges_tried(blocks.size());
    std::vector<bool> is_on_path(blocks.size());
    std::vector<std::pair<std::size_t, std::size_t>> back_edges;
    std::size_t visited = order[0] = 1;
    while (!path.empty()) {
        const std::size_t from = path.back();
        is_on_path[from] = edges_tried[from] < blocks[from].next.size();
        if (!is_on_path[from]) {
            path.pop_back();
        } else if (const std::size_t to = blocks[from].next[edges_tried[from]++]; is_on_path[to]) {
            back_edges.emplace_back(from, to);
        } else if (order[to] == 0) {
            order[to] = ++visited;
            path.push_back(to);
        }
    }
    for (const auto& [from, header] : back_edges) {
        std::set<std::size_t>& body = bodies[header];
        body.insert(header);
        for (std::vector<std::size_t> open{from}; !open.empty();) {
            const std::size_t block = open.back();
            open.pop_back();
            if (order[block] > order[header] && body.insert(block).second)
                open.insert(open.end(), blocks[block].previous.begin(), blocks[block].previous.end());
        }
    }
    return bodies;
}

/// The innermost statement that holds all of the least inlined of `evidence`, and is not among `taken`.
Place statement_around(std::vector<const Line*> evidence, const std::vector<LoopStatement>& statements,
                       const std::vector<Place>& taken) {
    std::erase_if(evidence, [](const Line* line) { return line->place.line == 0; });
    if (evidence.empty()) return {};
    const Line& first = **std::ranges::min_element(
        evidence, {}, [](const Line* line) { return std::tuple(line->depth, line->place.line); });
    int last_line = 0;
    for (const Line* line : evidence) {
        if (line->depth == first.depth) last_line = std::max(last_line, line->place.line);
    }
    Place place = first.place;
    for (const LoopStatement& statement : statements) {
        if (statement.place.file == first.place.file && statement.place.line <= first.place.line &&
            statement.last_line >= last_line && std::ranges::count(taken, statement.place) == 0)
            place = statement.place;
    }
    return place;
}

/// An empty loop's jump may have the line of whatever came before it.
Place statement_at(Place jump, const std::vector<LoopStatement>& statements) {
    const auto found = std::ranges::find_if(statements, [&](const LoopStatement& statement) {
        return statement.place.file == jump.file && statement.last_line >= jump.line;
    });
    return found != statements.end() && jump.line != 0 ? found->place : jump;
}

}  // namespace

std::vector<LoopStatement> find_loop_statements(const source::SourceSet& sources) {
    std::vector<LoopStatement> statements;
    for (unsigned file = 0; file < sources.files.size(); ++file) {
        const std::vector<source::Token> tokens = source::tokenise(sources.files[file].text, file);
        for (std::size_t i = 0; i < tokens.size(); ++i) {
            if (!tokens[i].is_any_of({"for", "while", "do"})) continue;
            if (const std::size_t end = end_of_statement(tokens, i); end < tokens.size())
                statements.push_back({{file, tokens[i].place.line}, tokens[end].place.line});
        }
    }
    return statements;
}

std::map<std::size_t, Loop> find_loops(const Listing& listing, const Listing::Function& function,
                                       const std::vector<LoopStatement>& statements) {
    const std::vector<Block> blocks = find_blocks(listing, function);
    const auto bodies = find_bodies(blocks);
    std::vector<std::size_t> inner_first;
    inner_first.reserve(bodies.size());
    for (const auto& entry : bodies) inner_first.push_back(entry.first);
    std::ranges::sort(inner_first, {}, [&](std::size_t header) { return bodies.at(header).size(); });

    std::map<std::size_t, Loop> loops;
    for (const std::size_t header : inner_first) {
        const std::set<std::size_t>& body = bodies.at(header);
        // A loop is known by its exits. The compiler leaves none if it sees that the loop is endless.
        std::vector<const Line*> exits, effects;
        std::vector<Place> inner;
        for (const std::size_t block : body) {
            if (!std::ranges::all_of(blocks[block].next, [&](std::size_t next) { return body.contains(next); }))
                exits.push_back(&listing.lines[blocks[block].last]);
            for (std::size_t i = blocks[block].first; i <= blocks[block].last; ++i) {
                const std::optional<Instruction>& step = listing.lines[i].instruction;
                if (step &&
                    (step->is_call() || step->reads_flags() || (!step->memory().empty() && step->writes_memory())))
                    effects.push_back(&listing.lines[i]);
            }
            // Clang may merge an inner loop into this one. Its condition then shows that it is not the endless one.
            const Line& last = listing.lines[blocks[block].last];
            if (blocks[block].next.size() == 2 && blocks[block].next[1] == header && body.size() > 1 &&
                block != *body.rbegin())
                inner.push_back(last.place);
            if (const auto found = loops.find(blocks[block].first); found != loops.end()) {
                inner.push_back(found->second.place);
                ++found->second.nesting;
            }
        }
        loops[blocks[header].first].place =
            !exits.empty()     ? statement_around(exits, statements, {})
            : !effects.empty() ? statement_around(effects, statements, inner)
                               : statement_at(listing.lines[blocks[*body.rbegin()].last].place, statements);
        // Whichever loop within it a thread is stopped in, this is the one to mend.
        for (const std::size_t block : body) {
            const auto within = loops.find(blocks[block].first);
            if (exits.empty() && within != loops.end()) within->second.place = loops[blocks[header].first].place;
        }
    }
    return loops;
}

}  // namespace heddle::compute::cpu_guards
