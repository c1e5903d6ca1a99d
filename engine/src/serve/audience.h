#pragma once

#include <atomic>
#include <set>

#include "inbox.h"
#include "uploads.h"
#include "viewer.h"

namespace heddle::serving {

/// The pages that are connected, and which of them has control. Except where it says otherwise, it lives on the
/// network's thread.
class Audience final : public Listener {
public:
    Audience(Network& network, Inbox& inbox) : network_(network), inbox_(inbox) {}

    void on_open(const std::shared_ptr<Socket>& socket) override;
    void on_message(Socket& socket, std::string_view bytes, bool is_binary) override;
    void on_close(Socket& socket) override;
    void on_refusal(const std::string& reason) override;
    Time tick() override;

    void show(std::shared_ptr<const FramePixels> pixels, std::uint32_t inputs_taken);
    /// Tells every page, and each that comes later, as in "title", "Heddle: wind".
    void announce(const std::string& name, const std::string& value);
    /// The viewer that has control, if it is connected.
    [[nodiscard]] Viewer* controller() const;
    /// For any thread.
    [[nodiscard]] bool wants_frame() const { return Clock::now() + std::chrono::milliseconds(8) >= ready_at_.load(); }

    Uploads uploads;
    const std::shared_ptr<std::atomic<std::size_t>> count = std::make_shared<std::atomic<std::size_t>>();

private:
    void greet(Viewer& viewer, const std::string& page);
    void give_control(Viewer& viewer);
    void take_control_message(Viewer& viewer, const Message& message);
    void upload(Viewer& viewer, const std::function<void()>& step);
    void let_go();
    void remove(const Viewer& viewer);

    Network& network_;
    Inbox& inbox_;
    std::vector<std::shared_ptr<Viewer>> viewers_;
    std::string controlling_page_;
    std::uint32_t inputs_ = 0;  ///< The input messages from that page, since it got control.
    bool has_upload_failed_ = false;
    std::shared_ptr<const TiledFrame> frame_;
    std::map<std::string, std::string> announced_;
    std::set<std::string> refusals_;
    std::atomic<Time> ready_at_ = Time::max();
};

}  // namespace heddle::serving
