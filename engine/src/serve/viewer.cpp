#include "viewer.h"

#include <heddle/error.h>
#include <heddle/printable.h>

#include <atomic>
#include <system_error>
#include <utility>

namespace heddle::serving {

struct Viewer::Job {
    std::shared_ptr<const TiledFrame> frame;
    std::vector<Patch> patches;
    Time start = Clock::now();
    std::atomic<std::size_t> left = 0;
    std::atomic<bool> has_failed = false;
};

Time Viewer::ready_at(Time now) const {
    const Time idle = link_.idle_at(now);
    return page.empty() || exact_ ? Time::max() : idle == Time::max() ? idle : idle - encoding_time_;
}

Time Viewer::tick(const std::shared_ptr<const TiledFrame>& frame, std::uint32_t inputs, Time now) {
    if (page.empty()) return now + ping_interval;
    if (now >= next_ping_) {
        next_ping_ = now + ping_interval;
        if (pings_.size() < 64) pings_.push_back(now);
        socket->send("ping " + std::to_string(inputs));
    }
    if (!frame || is_encoding_) return next_ping_;
    if (std::exchange(wants_exact_, false)) exact_ = frame;
    if (const Time idle = link_.idle_at(now); idle > now + encoding_time_)
        return std::min(next_ping_, idle - encoding_time_);

    const std::shared_ptr<const TiledFrame> shown = exact_ ? exact_ : frame;
    std::vector<Patch> patches =
        planner_.plan(*shown, link_.budget_bytes(), network_.worker_count(), now, exact_ != nullptr);
    if (!patches.empty())
        encode(shown, std::move(patches));
    else if (std::exchange(exact_, nullptr))
        socket->send("save");
    return next_ping_;
}

void Viewer::encode(std::shared_ptr<const TiledFrame> frame, std::vector<Patch> patches) {
    is_encoding_ = true;
    const auto job = std::make_shared<Job>();
    job->frame = std::move(frame);
    job->patches = std::move(patches);
    job->left = job->patches.size();
    for (Patch& patch : job->patches) {
        network_.post_to_worker([job, &patch, &network = network_, viewer = weak_from_this()] {
            try {
                patch.encode(*job->frame->pixels);
            } catch (const std::exception&) {
                job->has_failed = true;
            }
            if (--job->left > 0) return;
            network.post([job, viewer] {
                if (const auto still_there = viewer.lock()) still_there->send(*job);
            });
        });
    }
}

void Viewer::send(const Job& job) {
    if (job.has_failed) return socket->refuse("The server is out of memory for encoding frames.");
    is_encoding_ = false;
    planner_.learn(job.patches);
    std::string update = write_update(next_id_, *job.frame, job.patches);
    const Time now = Clock::now();
    // The next is started so much before the link is idle. One slow update must not bring it far forward.
    encoding_time_ = std::min<Clock::duration>(now - job.start, encoding_time_ + std::chrono::milliseconds(1));
    link_.note_sent(next_id_++, update.size(), now);
    socket->send(std::move(update), true);
}

void Viewer::take(const message::Drawn& drawn) {
    const std::chrono::duration<double, std::milli> held(drawn.held_ms);
    if (!link_.note_received(drawn.id, Clock::now() - std::chrono::duration_cast<Clock::duration>(held)))
        throw Error(Blame::input, "read a message", "it acknowledges the wrong update");
}

void Viewer::take(message::Signal signal) {
    if (signal == message::Signal::save) wants_exact_ = true;
    if (signal == message::Signal::pong && !pings_.empty()) {
        link_.note_ping(Clock::now() - pings_.front());
        pings_.pop_front();
    }
    if (signal == message::Signal::more && pieces_in_flight_ > 0) {
        --pieces_in_flight_;
        send_pieces();
    }
}

void Viewer::download(const std::filesystem::path& file) {
    downloads_.push_back(file);
    send_pieces();
}

// Only a few pieces are on their way at once, so that updates get through between them.
void Viewer::send_pieces() {
    while (pieces_in_flight_ < 4 && (file_bytes_left_ > 0 || !downloads_.empty())) {
        if (file_bytes_left_ == 0) {
            const std::filesystem::path path = std::move(downloads_.front());
            downloads_.pop_front();
            std::error_code error;
            const std::uint64_t size = std::filesystem::file_size(path, error);
            if (error) continue;
            file_ = std::ifstream(path, std::ios::binary);
            file_bytes_left_ = size;
            socket->send("download " + std::to_string(size) + ' ' + printable(path.filename().string()));
            continue;
        }
        std::string piece(std::min<std::uint64_t>(file_bytes_left_, 64 << 10), '\0');
        if (!file_.read(piece.data(), std::ssize(piece))) {
            file_bytes_left_ = 0;
            socket->send("notice The file could not be read to its end, so it was not downloaded.");
            continue;
        }
        file_bytes_left_ -= piece.size();
        ++pieces_in_flight_;
        socket->send(write_download(piece), true);
    }
}

}  // namespace heddle::serving
