#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "compute/live/build_cache.h"

namespace heddle::compute {

/// A background compile queue. It runs jobs in order on its own thread, which starts with the first job.
class Builder : core::NonCopyable {
public:
    struct Task {
        explicit Task(BuildJob given) : job(std::move(given)) {}

        [[nodiscard]] bool is_done() const {
            return result.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
        }

        const BuildJob job;
        std::atomic<bool> cancelled = false;  ///< Set it when the result is no longer wanted.
        std::promise<Build> promise;
        std::future<Build> result = promise.get_future();  ///< Holds an exception if the compiler could not be run.
    };

    explicit Builder(std::function<std::unique_ptr<Compiler>()> make_compiler)
        : make_compiler_(std::move(make_compiler)) {}
    ~Builder();

    std::shared_ptr<Task> submit(BuildJob job);

private:
    void work(const std::stop_token& stop);

    std::function<std::unique_ptr<Compiler>()> make_compiler_;
    std::mutex mutex_;
    std::condition_variable_any wake_;
    std::deque<std::shared_ptr<Task>> tasks_;  ///< The first is the one running.
    std::jthread thread_;                      ///< Last, so that it is stopped and joined first.
};

}  // namespace heddle::compute
