#include "audience.h"

namespace heddle::serving {

using message::Signal;

Viewer* Audience::controller() const {
    const auto found = std::ranges::find(viewers_, controlling_page_, &Viewer::page);
    return found == viewers_.end() || controlling_page_.empty() ? nullptr : found->get();
}

// Room is kept for pages that are reconnecting, whose old connections still count until their hello.
void Audience::on_open(const std::shared_ptr<Socket>& socket) {
    if (viewers_.size() >= 2 * max_viewers) return socket->refuse("Too many pages are connected. Close one.");
    viewers_.push_back(std::make_shared<Viewer>(network_, socket));
}

void Audience::on_close(Socket& socket) {
    const auto found = std::ranges::find(viewers_, &socket, [](const auto& viewer) { return viewer->socket.get(); });
    if (found != viewers_.end()) remove(**found);
}

void Audience::remove(const Viewer& viewer) {
    if (&viewer == controller()) let_go();
    std::erase_if(viewers_, [&](const auto& other) { return other.get() == &viewer; });
    if (viewers_.empty()) frame_.reset();
    announce("viewers", std::to_string(viewers_.size()));
}

void Audience::let_go() {
    inbox_.release();
    uploads.abandon_drop();
    has_upload_failed_ = false;
}

void Audience::on_refusal(const std::string& reason) {
    if (refusals_.size() < 16 && refusals_.insert(reason).second)
        inbox_.change(
            [&](Inbox::Contents& contents) { contents.warnings.push_back("A browser was refused. " + reason); });
}

void Audience::announce(const std::string& name, const std::string& value) {
    if (std::exchange(announced_[name], value) == value) return;
    const std::string text = name + ' ' + value;
    for (const auto& viewer : viewers_) {
        if (!viewer->page.empty()) viewer->socket->send(text);
    }
}

void Audience::greet(Viewer& viewer, const std::string& page) {
    if (const auto old = std::ranges::find(viewers_, page, &Viewer::page); old != viewers_.end()) {
        (*old)->socket->drop();
        remove(**old);
    }
    if (viewers_.size() - static_cast<std::size_t>(std::ranges::count(viewers_, "", &Viewer::page)) >= max_viewers)
        return viewer.socket->refuse("Eight pages are connected, which is the limit. Close one.");
    announce("viewers", std::to_string(viewers_.size()));
    viewer.page = page;
    for (const auto& [name, value] : announced_) viewer.socket->send(std::string(name).append(" ").append(value));
    if (page == controlling_page_)
        viewer.socket->send("control kept " + std::to_string(inputs_));
    else if (controller() == nullptr)
        give_control(viewer);
    else
        viewer.socket->send("control no");
}

void Audience::give_control(Viewer& viewer) {
    if (Viewer* before = controller()) before->socket->send("control no");
    let_go();
    controlling_page_ = viewer.page;
    inputs_ = 0;
    viewer.socket->send("control new");
    inbox_.change([&](Inbox::Contents& contents) {
        contents.inputs = 0;
        if (viewer.shape) contents.shape = viewer.shape;
    });
}

void Audience::on_message(Socket& socket, std::string_view bytes, bool is_binary) {
    const auto found = std::ranges::find(viewers_, &socket, [](const auto& viewer) { return viewer->socket.get(); });
    if (found == viewers_.end()) return;
    Viewer& viewer = **found;
    viewer.heard = Clock::now();
    const std::optional<Message> read = is_binary ? std::nullopt : std::optional(read_message(bytes));
    const auto* hello = read ? std::get_if<message::Hello>(&*read) : nullptr;
    if (viewer.page.empty() != (hello != nullptr))
        throw Error(Blame::input, "read a message", "`hello` must come first, and only once");
    if (hello != nullptr) return greet(viewer, hello->page);
    if (!read) {
        if (&viewer == controller()) upload(viewer, [&] { uploads.append(bytes); });
        return socket.send("stored");
    }
    if (const auto* drawn = std::get_if<message::Drawn>(&*read)) viewer.take(*drawn);
    if (const auto* shape = std::get_if<message::Shape>(&*read)) viewer.shape = *shape;
    if (const auto* signal = std::get_if<Signal>(&*read)) {
        viewer.take(*signal);
        if (*signal == Signal::control && &viewer != controller()) give_control(viewer);
    }
    // What a page sent just before it lost control is ignored.
    if (&viewer == controller()) take_control_message(viewer, *read);
}

void Audience::take_control_message(Viewer& viewer, const Message& read) {
    const auto* events = std::get_if<message::Events>(&read);
    const auto* clipboard = std::get_if<message::Clipboard>(&read);
    const auto* signal = std::get_if<Signal>(&read);
    const bool releases = signal != nullptr && *signal == Signal::release;
    if (events != nullptr) inbox_.add(*events);
    if (releases) inbox_.release();
    if (events != nullptr || clipboard != nullptr || releases) ++inputs_;
    inbox_.change([&](Inbox::Contents& contents) {
        contents.inputs = inputs_;
        if (viewer.shape) contents.shape = viewer.shape;
        if (clipboard != nullptr) contents.clipboard = clipboard->text;
    });

    if (const auto* file = std::get_if<message::File>(&read)) upload(viewer, [&] { uploads.begin_file(*file); });
    if (signal == nullptr || *signal != Signal::drop) return;
    upload(viewer, [&] {
        const std::vector<std::filesystem::path> files = uploads.finish_drop();
        inbox_.change([&](Inbox::Contents& contents) {
            contents.dropped.insert(contents.dropped.end(), files.begin(), files.end());
        });
        viewer.socket->send("dropped");
    });
    has_upload_failed_ = false;
}

// After a failure, the rest of that drop is ignored, and the page goes on.
void Audience::upload(Viewer& viewer, const std::function<void()>& step) try {
    if (!has_upload_failed_) step();
} catch (const std::exception& error) {
    uploads.abandon_drop();
    has_upload_failed_ = true;
    viewer.socket->send(std::string("drop-failed ") + error.what());
}

void Audience::show(std::shared_ptr<const FramePixels> pixels, std::uint32_t inputs_taken) {
    if (viewers_.empty()) return;
    const auto frame = std::make_shared<TiledFrame>(std::move(pixels), frame_.get(), Clock::now());
    frame->inputs_taken = inputs_taken;
    frame_ = frame;
}

Time Audience::tick() {
    const Time now = Clock::now();
    Time next = Time::max(), ready = Time::max();
    for (const auto& viewer : viewers_) {
        const Clock::duration silence = now - viewer->heard;
        if (silence > (viewer->page.empty() ? max_request_time : max_silence)) viewer->socket->drop();
        if (silence > silence_that_releases_keys && viewer.get() == controller()) inbox_.release();
        next = std::min(next, viewer->tick(frame_, inputs_, now));
        if (silence <= silence_that_releases_keys) ready = std::min(ready, viewer->ready_at(now));
    }
    ready_at_ = ready;
    *count = viewers_.size();
    return next;
}

}  // namespace heddle::serving
