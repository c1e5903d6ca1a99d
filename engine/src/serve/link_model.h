#pragma once

#include <algorithm>
#include <array>
#include <deque>

#include "bounds.h"

namespace heddle::serving {

/// Congestion control for one viewer. As in TCP BBR, it estimates the link's bottleneck rate and its least round trip
/// from acknowledgements. It then says when the link will be idle, so that no update waits in a queue.
class LinkModel {
public:
    void note_ping(Clock::duration round_trip) {
        pings_[ping_count_++ % pings_.size()] = round_trip;
        round_trip_ = *std::min_element(pings_.begin(), pings_.begin() + std::min(ping_count_, pings_.size()));
    }

    void note_sent(std::uint32_t id, std::size_t bytes, Time now) {
        in_flight_.push_back({id, static_cast<double>(bytes), now});
    }

    /// `arrival` is when its acknowledgement would have come, had the page taken no time. False if it is out of order.
    bool note_received(std::uint32_t id, Time arrival) {
        if (in_flight_.empty() || in_flight_.front().id != id) return false;
        const Update update = in_flight_.front();
        in_flight_.pop_front();
        arrival = std::max(arrival, update.sent);
        round_trip_ = std::min(round_trip_, arrival - update.sent);
        // An update goes as one burst, so its time beyond the round trip is what the bottleneck took. That of a small
        // one is mostly jitter.
        const std::chrono::duration<double> taken = arrival - std::max(update.sent + round_trip_, last_arrival_);
        last_arrival_ = std::max(arrival, last_arrival_);
        if (update.bytes < std::min(budget_bytes() / 4, 16e3)) return true;
        recent_bytes_ = 0.8 * recent_bytes_ + update.bytes;
        recent_seconds_ = 0.8 * recent_seconds_ + std::max(taken.count(), 1e-4);
        return true;
    }

    /// When the next update may be sent. It is Time::max() while an acknowledgement is overdue.
    [[nodiscard]] Time idle_at(Time now) const {
        Time idle = last_arrival_ - round_trip_;
        for (const Update& update : in_flight_) {
            const std::chrono::duration<double> sending(1.1 * update.bytes / bytes_per_second());
            idle = std::max(idle, update.sent) + std::chrono::duration_cast<Clock::duration>(sending);
            if (now > idle + round_trip_ + std::chrono::milliseconds(40)) return Time::max();
        }
        return in_flight_.size() < 32 ? idle : Time::max();
    }

    [[nodiscard]] double bytes_per_second() const { return recent_bytes_ / recent_seconds_; }
    /// The size of an update that takes the link 24 ms, which leaves room at 30 a second.
    [[nodiscard]] double budget_bytes() const { return 0.024 * bytes_per_second(); }

private:
    struct Update {
        std::uint32_t id;
        double bytes;
        Time sent;
    };

    std::deque<Update> in_flight_;
    std::array<Clock::duration, 16> pings_{};
    std::size_t ping_count_ = 0;
    Clock::duration round_trip_ = std::chrono::milliseconds(100);
    Time last_arrival_;
    double recent_bytes_ = 10e3, recent_seconds_ = 0.005;
};

}  // namespace heddle::serving
