#pragma once

#include <fstream>
#include <utility>

#include "link_model.h"
#include "messages.h"
#include "network.h"
#include "update_planner.h"

namespace heddle::serving {

/// What is sent to one page: updates of the newest frame as its link allows, pings and downloads. It lives on the
/// network's thread. The text messages that a page gets are:
///
///   ping INPUTS       Answered by `pong`. So many input messages have arrived from the page with control.
///   control new|no|kept INPUTS, viewers N, title TEXT, clipboard TEXT, captured 0|1, fullscreen 0|1
///   save              The canvas now holds one frame exactly.
///   download BYTES NAME, stored, dropped, drop-failed REASON, notice TEXT, refused REASON
class Viewer : public std::enable_shared_from_this<Viewer> {
public:
    Viewer(Network& network, std::shared_ptr<Socket> its_socket) : socket(std::move(its_socket)), network_(network) {}

    /// Sends what is due. `frame` may be null. Returns when to call it again at the latest.
    Time tick(const std::shared_ptr<const TiledFrame>& frame, std::uint32_t inputs, Time now);
    /// From when it could use a new frame. It is Time::max() while the page is behind.
    [[nodiscard]] Time ready_at(Time now) const;

    void take(const message::Drawn& drawn);
    void take(message::Signal signal);
    void download(const std::filesystem::path& file);

    const std::shared_ptr<Socket> socket;
    std::string page;  ///< Empty until its hello.
    std::optional<message::Shape> shape;
    Time heard = Clock::now();

private:
    struct Job;

    void encode(std::shared_ptr<const TiledFrame> frame, std::vector<Patch> patches);
    void send(const Job& job);
    void send_pieces();

    Network& network_;
    LinkModel link_;
    UpdatePlanner planner_;
    std::uint32_t next_id_ = 0;
    bool is_encoding_ = false;
    Clock::duration encoding_time_{};

    Time next_ping_;
    std::deque<Time> pings_;

    bool wants_exact_ = false;
    std::shared_ptr<const TiledFrame> exact_;  ///< The frame that is being sent without loss.

    std::deque<std::filesystem::path> downloads_;
    std::ifstream file_;
    std::uint64_t file_bytes_left_ = 0;
    int pieces_in_flight_ = 0;
};

}  // namespace heddle::serving
