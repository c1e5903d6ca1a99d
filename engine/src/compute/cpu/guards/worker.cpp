#include "compute/cpu/guards/worker.h"

#include <algorithm>
#include <cfenv>
#include <tuple>

#include "compute/cpu/fibers.h"
#include "compute/cpu/guards/checker.h"
#include "core/os/faults.h"
#include "core/os/machine.h"

namespace heddle::compute::cpu_guards {
namespace {

using detail::FindingKind;
using Kind = Probe::Kind;

constexpr std::int64_t polls_between_clocks = 2048;
constexpr long min_watched_polls = 5000;

class Worker {
public:
    Worker(Launch& launch, State& state, bool is_launcher, std::string& problem)
        : launch_(launch),
          state_(state),
          is_launcher_(is_launcher),
          problem_(problem),
          checker_(launch, state, scheduler_) {
        state.block_size = work_.block;
        state.grid_size = work_.grid;
        state.serve = serve;
        state.worker = this;
        state.fuel = polls_between_clocks;
        state.strayed = 0;
        if (launch.kernel.waits) work_.scheduler = &scheduler_;
    }

    void run(unsigned long long first_block, unsigned long long end_block) {
        block_ = first_block;
        end_block_ = end_block;
        const auto run_blocks = [](void* self) { static_cast<Worker*>(self)->run_blocks(); };
        for (os::Fault fault; (fault = os::run_guarded(run_blocks, this)).kind != os::Fault::Kind::none;)
            recover(fault);
        if (suspect_.finding.kind != FindingKind::none) launch_.report(suspect_.finding);
        if (state_.strayed != 0) __atomic_store_n(&work_.log->strayed, 1, __ATOMIC_RELAXED);
    }

private:
    /// The loop that seems not to end.
    struct Suspect {
        detail::GuardFinding finding = {};
        std::tuple<bool, std::uintptr_t, unsigned> rank = {true, ~std::uintptr_t{0}, 0};
        long polls_left = 0;
        float until_ms = 0;
    };

    /// It goes on from wherever a fault left off.
    void run_blocks() {
        const uint3 grid = work_.grid, size = work_.block;
        for (; block_ < end_block_ && !is_stopped_; ++block_, next_ = {}) {
            state_.block = {static_cast<unsigned>(block_ % grid.x), static_cast<unsigned>(block_ / grid.x % grid.y),
                            static_cast<unsigned>(block_ / grid.x / grid.y)};
            if (launch_.kernel.waits) {
                run_fibers();
                continue;
            }
            while (next_.z < size.z && !is_stopped_) {
                state_.thread = next_;
                // A kernel could assign to threadIdx, so it is not trusted to go forwards.
                const bool has_ended_row = next_.x >= size.x || enter(size.x);
                next_.x = has_ended_row ? size.x : std::max(next_.x, state_.thread.x) + 1;
                if (next_.x >= size.x)
                    next_ = next_.y + 1 == size.y ? uint3{0, 0, next_.z + 1} : uint3{0, next_.y + 1, next_.z};
            }
        }
    }

    void run_fibers() {
        // A fiber is handed nothing but its work, so the worker goes in place of the arguments.
        void* const self = this;
        const auto run_thread = [](const detail::CpuWork& work) {
            Worker& worker = *static_cast<Worker*>(*work.arguments);
            const uint3 size = work.block;
            worker.fibers_ = work.scheduler;
            worker.checker_.map.fiber = work.thread;
            worker.state_.thread = {work.thread % size.x, work.thread / size.x % size.y, work.thread / size.x / size.y};
            if (!worker.is_stopped_) worker.enter(worker.state_.thread.x + 1);
        };
        const bool had_problem = !problem_.empty();
        run_as_fibers(run_thread, {&self, work_.grid, work_.block, block_, block_ + 1, nullptr, nullptr, 0}, problem_);
        if (is_stopped_ && !had_problem) problem_.clear();
    }

    /// Runs the current row up to `end_x`, and returns false if a guard ends a thread before that.
    bool enter(unsigned end_x) {
        const Launch::Kernel& kernel = launch_.kernel;
        state_.own.last_call = 0;
        const unsigned ending = kernel.image.enter(work_, kernel.function, state_.thread.x, end_x, kernel.code.run);
        if (ending == 0) return true;
        const Probe& probe = kernel.image.probes[ending - 1];
        std::fesetround(rounding_);
        if (is_stopped_) return false;
        checker_.report(probe.kind == Kind::trap              ? FindingKind::trap
                        : probe.kind == Kind::fatal_assertion ? FindingKind::assertion
                                                              : FindingKind::stack_overflow,
                        probe);
        return false;
    }

    /// Reports a signal, and moves on to the next thread, or with fibers to the next block.
    void recover(const os::Fault& fault) {
        static constexpr Probe in_library{};
        const Probe* near = launch_.kernel.image.probe_near(fault.instruction);
        checker_.report(fault.kind == os::Fault::Kind::bad_address ? FindingKind::out_of_range : FindingKind::trap,
                        near != nullptr ? *near : in_library, fault.address);
        std::fesetround(rounding_);
        state_.fuel -= polls_between_clocks / 8;
        next_.x = std::max(next_.x, state_.thread.x) + 1;
        if (!launch_.kernel.waits) return;
        abandon_fibers();
        ++block_;
    }

    /// Lets other fibers run, and then is this thread again.
    template <class Wait>
    unsigned suspend(const Wait& wait) {
        const ThreadState own = state_.own;
        const unsigned fiber = checker_.map.fiber;
        checker_.forget_misalignments();
        const unsigned result = wait(*fibers_);
        state_.own = own;
        checker_.map.fiber = fiber;
        return result;
    }

    static unsigned barrier(void* self, bool predicate, detail::Site site) {
        return static_cast<Worker*>(self)->suspend(
            [&](const detail::CpuScheduler& fibers) { return fibers.barrier(fibers.state, predicate, site); });
    }

    static unsigned gather(void* self, unsigned mask, unsigned long long value, unsigned long long* values,
                           detail::Site site) {
        return static_cast<Worker*>(self)->suspend(
            [&](const detail::CpuScheduler& fibers) { return fibers.gather(fibers.state, mask, value, values, site); });
    }

    static bool serve(Registers& registers, void* self) {
        Worker& worker = *static_cast<Worker*>(self);
        const Probe& probe = worker.launch_.kernel.image.probes[registers.probe];
        if (probe.kind == Kind::loop || probe.kind == Kind::entry) return worker.poll(probe, address_of(&registers));
        return worker.checker_.serve(probe, registers);
    }

    bool poll(const Probe& probe, std::uintptr_t stack_pointer) {
        if (probe.kind == Kind::loop) checker_.forget_misalignments();
        const bool must_return_soon = checker_.has_misalignments();
        if (suspect_.polls_left == 0 && !is_stopped_) {
            const FindingKind reason = check_time();
            state_.fuel = must_return_soon ? 0 : polls_between_clocks;
            if (reason == FindingKind::none) return true;
            if (launch_.claim_stop()) {
                suspect_.finding.kind = reason;
                suspect_.polls_left = min_watched_polls;
                suspect_.until_ms = launch_.elapsed_ms() * 1.01F;
            }
        }
        state_.fuel = 0;
        if (suspect_.polls_left > 0) watch(probe, stack_pointer);
        checker_.is_quiet = is_stopped_ = suspect_.polls_left == 0;
        return !is_stopped_;
    }

    FindingKind check_time() {
        if (!is_launcher_ || !launch_.is_time_to_ask()) return launch_.check_time(false);
        if (!launch_.kernel.waits) return launch_.check_time(true);
        run_outside_fiber([&] { launch_.check_time(true); });
        return launch_.check_time(false);
    }

    /// One worker runs on for a hundredth of the time so far. The outermost loop that it goes round is the one to name.
    void watch(const Probe& probe, std::uintptr_t stack_pointer) {
        if (suspect_.polls_left > 1 || launch_.elapsed_ms() > suspect_.until_ms) --suspect_.polls_left;
        const std::tuple rank(probe.kind == Kind::entry, state_.own.stack_top - stack_pointer, probe.value);
        if (rank >= suspect_.rank) return;
        suspect_.rank = rank;
        suspect_.finding = {suspect_.finding.kind, 0, checker_.site_of(probe), 0, 0, 0, state_.thread, state_.block};
    }

    Launch& launch_;
    State& state_;
    const bool is_launcher_;
    std::string& problem_;
    const int rounding_ = std::fegetround();  ///< A thread may be ended while it has changed this.
    detail::CpuWork work_ = launch_.work;
    const detail::CpuScheduler scheduler_{this, barrier, gather};
    const detail::CpuScheduler* fibers_ = nullptr;
    Checker checker_;
    unsigned long long block_ = 0, end_block_ = 0;
    uint3 next_{};
    Suspect suspect_;
    bool is_stopped_ = false;
};

}  // namespace

State& bind_thread(const Image& image) {
    State& state = *image.locate();
    state.self = address_of(&state);
    os::set_spare_segment(&state);
    return state;
}

void run_share(Launch& launch, State& state, unsigned long long first_block, unsigned long long end_block,
               bool is_launcher, std::string& problem) {
    Worker(launch, state, is_launcher, problem).run(first_block, end_block);
}

}  // namespace heddle::compute::cpu_guards
