#include "compute/cpu/fibers.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/context/fiber.hpp>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "core/handle.h"
#include "core/os/machine.h"
#include "core/os/sanitizer.h"

namespace heddle::compute {
namespace {

namespace context = boost::context;
using detail::Site;

/// More than the 512 KiB that CUDA lets a thread have; only the pages that are used cost memory. The odd part keeps
/// the tops of the stacks from all landing in one set of the cache.
constexpr std::size_t stack_bytes = 576 * 1024 + 1088;

bool same_place(Site a, Site b) {
    return a.line == b.line && (a.file == b.file || std::strcmp(a.file, b.file) == 0);
}

/// Lends a fiber one of the scheduler's stacks.
struct BorrowedStack {
    char* top;
    [[nodiscard]] context::stack_context allocate() const {
        context::stack_context stack;
        stack.size = stack_bytes;
        stack.sp = top;
        return stack;
    }
    void deallocate(context::stack_context& /*stack*/) const {}
};

/// A cooperative scheduler for one worker. It runs a block's fibers until all wait, and then releases what it can.
class Scheduler : core::NonCopyable {
public:
    ~Scheduler() {
        if (stacks_ != nullptr) os::free_pages(stacks_, threads_.size() * stack_bytes);
    }

    void run(void (*entry)(const detail::CpuWork&), detail::CpuWork work, std::string& problem) {
        const std::size_t count = std::size_t{work.block.x} * work.block.y * work.block.z;
        if (!reserve(count)) {
            problem = "there is no memory for its threads' stacks, so some blocks did not run";
            return;
        }
        block_ = std::span(threads_).first(count);
        problem_ = &problem;
        const detail::CpuScheduler calls{this, barrier, gather};
        work.scheduler = &calls;
        for (; work.first_block < work.end_block; ++work.first_block) {
            block_index_ = work.first_block;
            for (unsigned i = 0; i < count; ++i) start(i, entry, work);
            do {
                resume_ready();
            } while (release_warps(false) || release_warps(true) || release_barrier());
        }
    }

    /// Unwinding the fibers would run more of the kernel, so their handles are overwritten instead.
    void abandon() {
        for (Thread& thread : threads_) new (&thread) Thread;
    }

    void run_outside(const std::function<void()>& errand) {
        errand_ = &errand;
        current_->back = std::move(current_->back).resume();
    }

private:
    enum class State { done, ready, at_barrier, in_warp_call };

    struct Thread {
        context::fiber fiber, back;
        State state = State::done;
        Site site{};
        unsigned mask = 0;  ///< Zero for __activemask.
        unsigned long long value = 0;
        unsigned long long* values = nullptr;
        unsigned result = 0;
    };

    bool reserve(std::size_t count) {
        if (count <= threads_.size()) return true;
        void* larger = os::reserve_pages(count * stack_bytes);
        if (larger == nullptr) return false;
        if (stacks_ != nullptr) os::free_pages(stacks_, threads_.size() * stack_bytes);
        stacks_ = static_cast<char*>(larger);
        threads_.resize(count);
        return true;
    }

    void start(unsigned index, void (*entry)(const detail::CpuWork&), detail::CpuWork work) {
        Thread& thread = threads_[index];
        work.thread = index;
        work.end_block = work.first_block + 1;
        thread.state = State::ready;
        // A fiber's outermost frames are never unwound.
        ASAN_UNPOISON_MEMORY_REGION(stacks_ + (index + 1) * stack_bytes - 8192, 8192);
        thread.fiber = context::fiber(std::allocator_arg, BorrowedStack{stacks_ + (index + 1) * stack_bytes},
                                      [&thread, entry, work](context::fiber&& back) {
                                          thread.back = std::move(back);
                                          entry(work);
                                          thread.state = State::done;
                                          return std::move(thread.back);
                                      });
    }

    void resume_ready() {
        for (Thread& thread : block_) {
            current_ = &thread;
            while (thread.state == State::ready) {
                thread.fiber = std::move(thread.fiber).resume();
                if (errand_ != nullptr) (*std::exchange(errand_, nullptr))();
            }
        }
    }

    static unsigned wait(Thread& thread, State state, Site site, unsigned long long value) {
        thread.state = state;
        thread.site = site;
        thread.value = value;
        thread.back = std::move(thread.back).resume();
        return thread.result;
    }

    static unsigned barrier(void* self, bool predicate, Site site) {
        return wait(*static_cast<Scheduler*>(self)->current_, State::at_barrier, site, predicate ? 1 : 0);
    }

    static unsigned gather(void* self, unsigned mask, unsigned long long value, unsigned long long* values, Site site) {
        Thread& thread = *static_cast<Scheduler*>(self)->current_;
        thread.mask = mask;
        thread.values = values;
        return wait(thread, State::in_warp_call, site, value);
    }

    /// Completes `warp[first]`'s warp call if every lane in its mask has arrived or ended, or if `forced`.
    bool release_call(std::span<Thread> warp, unsigned first, bool forced) {
        const unsigned mask = warp[first].mask;
        unsigned present = 0, absent = 0;
        std::array<unsigned long long, 32> values{};
        for (unsigned lane = 0; lane < warp.size(); ++lane) {
            const Thread& other = warp[lane];
            const bool named = (mask >> lane & 1U) != 0,
                       here = other.state == State::in_warp_call && other.mask == mask;
            if (here && (mask != 0 || same_place(other.site, warp[first].site)))
                present |= 1U << lane;
            else if (named && other.state != State::done)
                absent |= 1U << lane;
            values[lane] = other.value;
        }
        if (absent != 0 && !forced) return false;
        if (absent != 0)
            report(
                warp[first].site,
                fmt::format("a warp operation names lanes {:#010x}, but lanes {:#010x} never reach it", mask, absent));
        for (unsigned lane = 0; lane < warp.size(); ++lane) {
            if ((present >> lane & 1U) == 0) continue;
            std::ranges::copy(values, warp[lane].values);
            warp[lane].result = present;
            warp[lane].state = State::ready;
        }
        return true;
    }

    bool release_warps(bool forced) {
        bool released = false;
        for (std::size_t i = 0; i < block_.size(); ++i) {
            const std::span<Thread> warp =
                block_.subspan(i / 32 * 32, std::min<std::size_t>(32, block_.size() - i / 32 * 32));
            if (block_[i].state == State::in_warp_call && release_call(warp, i % 32, forced)) released = true;
        }
        return released;
    }

    bool release_barrier() {
        const auto first = std::ranges::find(block_, State::at_barrier, &Thread::state);
        if (first == block_.end()) return false;
        // From compute capability 7.0, a barrier does not wait for threads that have returned.
        unsigned here = 0, votes = 0;
        const Thread* elsewhere = nullptr;
        for (const Thread& thread : block_) {
            if (thread.state != State::at_barrier) continue;
            votes += static_cast<unsigned>(thread.value);
            if (same_place(thread.site, first->site))
                ++here;
            else
                elsewhere = &thread;
        }
        if (elsewhere != nullptr)
            report(first->site,
                   fmt::format("only {} of {} threads reach this __syncthreads; others are at another, on line {}",
                               here, block_.size(), elsewhere->site.line));
        for (Thread& thread : block_) {
            thread.result = votes;
            if (thread.state == State::at_barrier) thread.state = State::ready;
        }
        return true;
    }

    void report(Site site, const std::string& what) {
        if (problem_->empty())
            *problem_ = fmt::format("{}:{}: in block {}, {}. On a GPU that can hang or give wrong results", site.file,
                                    site.line, block_index_, what);
    }

    char* stacks_ = nullptr;
    std::vector<Thread> threads_;
    std::span<Thread> block_;
    Thread* current_ = nullptr;
    const std::function<void()>* errand_ = nullptr;
    unsigned long long block_index_ = 0;
    std::string* problem_ = nullptr;
};

thread_local Scheduler this_workers_scheduler;

}  // namespace

void run_as_fibers(void (*entry)(const detail::CpuWork&), detail::CpuWork work, std::string& problem) {
    this_workers_scheduler.run(entry, work, problem);
}

void run_outside_fiber(const std::function<void()>& errand) {
    this_workers_scheduler.run_outside(errand);
}

void abandon_fibers() {
    this_workers_scheduler.abandon();
}

}  // namespace heddle::compute
