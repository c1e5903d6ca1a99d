#include "compute/analysis/check/vector_clock.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace heddle::compute::check {

/// A leaf, or a branch whose keys agree above `bit`.
struct VectorClock::Node {
    [[nodiscard]] bool covers(Key other) const { return bit == 0 ? key == other : (key ^ other) < 2 * bit; }
    [[nodiscard]] unsigned side_of(Key other) const { return (other & bit) != 0 ? 1 : 0; }

    Key key = 0, bit = 0;
    Time latest = 0;
    std::array<std::shared_ptr<const Node>, 2> sides = {};
};

namespace {

using Node = VectorClock::Node;
using Tree = std::shared_ptr<const Node>;

/// Enough to join two clocks that differ for every thread of a block.
constexpr int max_join_steps = 4096;

Tree branch(VectorClock::Key bit, std::array<Tree, 2> sides) {
    return std::make_shared<Node>(
        Node{sides[0]->key, bit, std::max(sides[0]->latest, sides[1]->latest), std::move(sides)});
}

/// Returns `a` or `b` itself where it can, so that later joins find more that is shared.
Tree merge(const Tree& a, const Tree& b, int& steps_left) {
    if (a == b || b == nullptr || --steps_left < 0) return a;
    if (a == nullptr) return b;
    if (a->bit < b->bit) return merge(b, a, steps_left);
    if (!a->covers(b->key)) {
        const VectorClock::Key bit = std::bit_floor(a->key ^ b->key);
        return (a->key & bit) == 0 ? branch(bit, {a, b}) : branch(bit, {b, a});
    }
    if (a->bit == 0) return a->latest >= b->latest ? a : b;

    std::array<Tree, 2> sides = a->sides;
    if (a->bit == b->bit) {
        for (unsigned side = 0; side < 2; ++side) sides[side] = merge(sides[side], b->sides[side], steps_left);
    } else {
        Tree& side = sides[a->side_of(b->key)];
        side = merge(side, b, steps_left);
    }
    return sides == a->sides ? a : sides == b->sides ? b : branch(a->bit, std::move(sides));
}

}  // namespace

Time VectorClock::at(Key key) const {
    const Node* node = root_.get();
    while (node != nullptr && node->bit != 0) node = node->sides[node->side_of(key)].get();
    return node != nullptr && node->key == key ? std::max(node->latest, floor_) : floor_;
}

void VectorClock::raise(Key key, Time time) {
    int steps_left = max_join_steps;
    if (at(key) < time) root_ = merge(root_, std::make_shared<Node>(Node{key, 0, time}), steps_left);
}

void VectorClock::join(const VectorClock& other) {
    int steps_left = max_join_steps;
    floor_ = std::max(floor_, other.floor_);
    if (other.root_ == nullptr || other.root_->latest <= floor_) return;
    if (root_ != nullptr && root_->latest <= floor_) root_ = nullptr;
    Tree joined = merge(root_, other.root_, steps_left);
    if (steps_left < 0) {
        floor_ = std::max(joined->latest, other.root_->latest);
        joined = nullptr;
    }
    root_ = std::move(joined);
}

}  // namespace heddle::compute::check
