// What an observer keeps for each running block. There is one at a time, unless the launch is cooperative.
#pragma once

#include <cstdint>
#include <map>
#include <utility>

namespace heddle::compute::check {

template <class State>
class PerBlock {
public:
    template <class... Arguments>
    void start(std::uint64_t block, Arguments&&... arguments) {
        states_.try_emplace(block, std::forward<Arguments>(arguments)...);
    }
    void end(std::uint64_t block) { states_.erase(block); }
    [[nodiscard]] bool is_running(std::uint64_t block) const { return states_.contains(block); }
    State& operator[](std::uint64_t block) { return states_.find(block)->second; }

private:
    std::map<std::uint64_t, State> states_;
};

}  // namespace heddle::compute::check
