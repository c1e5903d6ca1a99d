// Runs the studies that use the warp simulator, on other threads. Each gets NVRTC's PTX for the text that is running,
// and a copy of one launch's input.
#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <semaphore>
#include <string>

#include "compute/analysis/launch_copy.h"

namespace heddle::compute {

class Simulations : core::NonCopyable {
public:
    explicit Simulations(Device& device);
    ~Simulations();

    /// Why nothing can be simulated on this machine, with the remedy. Usually empty.
    const std::string& obstacle();

    /// Each puts its result in the kernel's state, when it is collected.
    void start_examining(KernelState& kernel, const Capture& capture);
    void start_explaining(KernelState& kernel, const Capture& capture);

    /// Waits for all examinations, and with `waits_for_all` for explanations too. It takes those that are ready anyway.
    void collect(bool waits_for_all);

private:
    /// What a study leaves for the engine's thread to do.
    using Delivery = std::function<void(KernelState&)>;
    using Study = std::function<Delivery(const LaunchCopy&, const Build&)>;
    struct Job {
        KernelState& kernel;
        unsigned generation;
        bool is_check;
        std::unique_ptr<LaunchCopy> copy;
        std::size_t size_bytes;
        std::future<Delivery> result = {};
    };
    struct Ptx {
        std::string hash;
        std::shared_future<Build> build;
    };

    std::shared_future<Build> ptx_of(const KernelFile& file);
    void start(KernelState& kernel, const Capture& capture, bool is_check, Study study);
    void finish(std::list<Job>::iterator job);

    Device& device_;
    int architecture_;
    std::optional<std::string> obstacle_;
    std::atomic<bool> is_closing_ = false;
    std::counting_semaphore<> free_cores_;
    std::map<const KernelFile*, Ptx> builds_;
    std::list<Job> jobs_;  ///< Last, since their threads use the rest.
};

}  // namespace heddle::compute
