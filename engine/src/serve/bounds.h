// What a client may ask of the server. docs/browser.md states the same limits.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

namespace heddle::serving {

using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;

constexpr std::size_t max_request_bytes = 16 << 10;
constexpr auto max_request_time = std::chrono::seconds(5);
constexpr std::size_t max_pending_requests = 64;  ///< Past it, the oldest is dropped, so idle ones lock nobody out.
constexpr std::size_t max_viewers = 8;

constexpr std::size_t max_message_bytes = (1 << 20) + 64;  ///< A clipboard of 1 MiB fits.
constexpr std::size_t max_waiting_events = 8192;           ///< That the engine has not taken yet.
constexpr std::size_t max_unsent_messages = 512, max_unsent_bytes = std::size_t{64} << 20;
constexpr int max_side = 4096;

constexpr auto ping_interval = std::chrono::seconds(1);
constexpr auto silence_that_releases_keys = std::chrono::seconds(3);
constexpr auto max_silence = std::chrono::seconds(15);

constexpr std::uint64_t max_upload_bytes = std::uint64_t{4} << 30;  ///< In a run.
constexpr std::size_t max_upload_files = 4096;

}  // namespace heddle::serving
