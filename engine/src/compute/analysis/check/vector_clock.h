// A vector clock: for each thread or group of threads, the time before which its accesses are known to have happened.
// A launch has millions of threads, and each release would copy a clock. So this one is a persistent Patricia tree: a
// copy is a pointer, and a join skips all that two clocks share.
#pragma once

#include <cstdint>
#include <memory>

namespace heddle::compute::check {

/// Counts the launch's memory requests, from 1.
using Time = std::uint32_t;

class VectorClock {
public:
    using Key = std::uint64_t;
    struct Node;

    [[nodiscard]] bool is_empty() const { return root_ == nullptr && floor_ == 0; }
    [[nodiscard]] Time at(Key key) const;
    void raise(Key key, Time time);
    /// Takes the later time for each key. If that is thousands of steps of work, every key gets the latest time of all
    /// instead, which may hide a race but never invents one.
    void join(const VectorClock& other);
    /// True only of copies.
    bool operator==(const VectorClock&) const = default;

private:
    std::shared_ptr<const Node> root_;
    Time floor_ = 0;  ///< For every key.
};

}  // namespace heddle::compute::check
