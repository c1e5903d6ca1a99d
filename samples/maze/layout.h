// A random maze, as plain data.
#pragma once

#include <heddle/random.h>
#include <heddle/transform.h>

#include <set>
#include <utility>
#include <vector>

namespace samples {

/// Digs a square maze by depth-first search. A gate asks for the gems that were placed before it, and all of those can
/// be reached without passing it, so every maze can be finished.
struct MazeLayout {
    static constexpr float cell_metres = 3;

    struct Gate {
        heddle::Transform place;
        std::size_t price;
    };

    MazeLayout(int cells_a_side, unsigned seed) : side(cells_a_side) {
        heddle::Random random(seed);
        std::set<Cell> dug{{0, 0}};
        std::set<Cell> openings;  // Each is the sum of the two cells that it joins.
        bool has_advanced = false;
        for (std::vector<Cell> path{{0, 0}}; !path.empty();) {
            const auto [x, z] = path.back();
            std::vector<Cell> choices;
            for (const Cell& next : {Cell{x + 1, z}, Cell{x - 1, z}, Cell{x, z + 1}, Cell{x, z - 1}}) {
                const bool is_inside = next.first >= 0 && next.first < side && next.second >= 0 && next.second < side;
                if (is_inside && !dug.contains(next)) choices.push_back(next);
            }
            const bool is_new = std::exchange(has_advanced, !choices.empty()), is_dead_end = is_new && choices.empty();
            const bool is_last = std::ssize(dug) == std::ptrdiff_t{side} * side;
            if (is_dead_end && is_last) exit = centre_of(x, z);
            if (!is_last && (is_dead_end || (is_new && dug.size() % 3 == 2))) gems.push_back(centre_of(x, z));
            if (choices.empty()) {
                path.pop_back();
                continue;
            }
            const Cell next = path.emplace_back(choices[random.bits() % choices.size()]);
            dug.insert(next);
            const Cell opening = *openings.emplace(x + next.first, z + next.second).first;
            if (dug.size() % 7 == 0) gates.push_back({edge_at(opening), gems.size()});
        }
        for (int x = -1; x < 2 * side; ++x) {
            for (int z = -1; z < 2 * side; ++z) {
                if (x % 2 != 0 && z % 2 != 0) pillars.push_back(heddle::make_transform(centre_of(x, z) / 2));
                if ((x + z) % 2 != 0 && !openings.contains({x, z})) walls.push_back(edge_at({x, z}));
            }
        }
    }

    /// The first cell is at the origin, and the rest are ahead and to the right.
    static heddle::float3 centre_of(int x, int z) {
        return heddle::float3{static_cast<float>(x), 0, static_cast<float>(-z)} * cell_metres;
    }

    int side;
    std::vector<heddle::Transform> walls, pillars;  ///< A wall, like a gate, runs along its own x.
    std::vector<Gate> gates;
    std::vector<heddle::float3> gems;
    heddle::float3 exit = {};

private:
    using Cell = std::pair<int, int>;

    static heddle::Transform edge_at(Cell sum) {
        return heddle::make_transform(centre_of(sum.first, sum.second) / 2,
                                      heddle::rotation_about({0, 1, 0}, sum.first % 2 != 0 ? heddle::pi / 2 : 0));
    }
};

}  // namespace samples
