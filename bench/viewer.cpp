// A client of the browser view. engine/src/serve/patch.h has the format that it reads.
#include "viewer.h"

#include <fmt/core.h>
#include <turbojpeg.h>
#include <webp/decode.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/websocket.hpp>
#include <cmath>
#include <cstring>
#include <map>
#include <thread>

#include "measure.h"

namespace bench {
namespace {

using Tcp = boost::asio::ip::tcp;
using WallClock = std::chrono::steady_clock;

class RemoteViewer {
public:
    RemoteViewer(const heddle::ServeAddress& address, heddle::Size size, Link link) : link_(link) {
        socket_.next_layer().connect(
            {boost::asio::ip::address_v4::loopback(), static_cast<unsigned short>(address.port)});
        socket_.next_layer().set_option(Tcp::no_delay(true));
        socket_.handshake("localhost", "/?token=" + address.token);
        seen_.picture = {
            size, std::vector<heddle::uchar4>(static_cast<std::size_t>(std::ptrdiff_t{size.width} * size.height))};
        send("hello bench");
        send(fmt::format("size {} {} 1", size.width, size.height));
    }

    // The link delays each message by a list of tasks in order of time.
    Viewing run(double seconds) {
        at(300, [this] { drag(); });
        while (now_ms() < 1000 * (seconds + 1)) {
            while (socket_.next_layer().available() > 0) receive();
            if (tasks_.empty() || tasks_.begin()->first > now_ms())
                std::this_thread::sleep_for(std::chrono::microseconds(100));
            else
                tasks_.extract(tasks_.begin()).mapped()();
        }
        seen_.seconds = seconds;
        return seen_;
    }

private:
    [[nodiscard]] double now_ms() const {
        return std::chrono::duration<double, std::milli>(WallClock::now() - start_).count();
    }
    void at(double time_ms, std::function<void()> task) { tasks_.emplace(time_ms, std::move(task)); }
    void send(const std::string& text) {
        at(now_ms() + link_.round_trip_ms / 2, [this, text] { socket_.write(boost::asio::buffer(text)); });
    }
    void send_input(const std::string& text) {
        inputs_ms_.push_back(now_ms());
        send(text);
    }
    void drag() {
        const auto [width, height] = seen_.picture.size;
        send_input(fmt::format("move {:.1f} {}", width * (0.7 + 0.2 * std::sin(now_ms() / 700)), height / 2));
        if (inputs_ms_.size() == 20) send_input("button 0 1");
        at(now_ms() + 8, [this] { drag(); });
    }

    void receive() {
        boost::beast::flat_buffer buffer;
        socket_.read(buffer);
        const std::string bytes = boost::beast::buffers_to_string(buffer.data());
        link_free_ms_ =
            std::max(link_free_ms_, now_ms()) + 8e3 * static_cast<double>(bytes.size()) / link_.bits_per_second;
        at(link_free_ms_ + link_.round_trip_ms / 2, [this, bytes, is_update = socket_.got_binary()] {
            if (is_update) draw(bytes);
            if (!is_update && bytes.starts_with("ping")) send("pong");
        });
    }

    struct Patch {
        bool is_webp;
        std::array<int, 4> bounds;
        std::vector<std::array<int, 4>> rects;
        std::string_view image;
    };

    void draw(std::string_view bytes) {
        const double arrival_ms = now_ms();
        if (arrival_ms > 1000) seen_.bytes += static_cast<double>(bytes.size());
        const auto number = [&] {
            int value = 0;
            std::memcpy(&value, bytes.substr(0, 4).data(), 4);
            bytes.remove_prefix(4);
            return value;
        };
        const auto four = [&] { return std::array{number(), number(), number(), number()}; };
        const auto [kind, id, inputs, width] = four();
        const bool fits = heddle::Size{width, number()} == seen_.picture.size;
        four();
        std::vector<Patch> patches;
        while (fits && !bytes.empty()) {
            Patch& patch = patches.emplace_back(Patch{number() == 1, four(), {}, {}});
            for (int count = number(); count > 0; --count) patch.rects.push_back(four());
            const auto length = static_cast<std::size_t>(number());
            patch.image = bytes.substr(0, length);
            bytes.remove_prefix(length);
        }
        // A browser, too, decodes them on several threads.
        const int count = static_cast<int>(patches.size());
#pragma omp parallel for schedule(dynamic) num_threads(std::thread::hardware_concurrency() > 4 ? 4 : 1)
        for (int i = 0; i < count; ++i) decode(patches[static_cast<std::size_t>(i)]);

        const double drawn_ms = now_ms();
        send(fmt::format("drawn {} {:.2f}", id, drawn_ms - arrival_ms));
        for (; inputs_shown_ < static_cast<std::size_t>(inputs); ++inputs_shown_) {
            if (drawn_ms > 1000) seen_.delays_ms.push_back(drawn_ms - inputs_ms_.at(inputs_shown_));
        }
        if (std::ranges::all_of(patches, &Patch::is_webp)) return;
        if (drawn_ms > 1000) seen_.intervals_ms.push_back(drawn_ms - last_drawn_ms_);
        last_drawn_ms_ = drawn_ms;
    }

    void decode(const Patch& patch) {
        const auto* data = reinterpret_cast<const unsigned char*>(patch.image.data());
        const auto [left, top, across, down] = patch.bounds;
        int width = across, height = down, ignored = 0;
        const std::unique_ptr<void, int (*)(tjhandle)> decoder(tjInitDecompress(), tjDestroy);
        if (!patch.is_webp)
            tjDecompressHeader2(decoder.get(), const_cast<unsigned char*>(data), patch.image.size(), &width, &height,
                                &ignored);
        std::vector<heddle::uchar4> pixels(static_cast<std::size_t>(std::ptrdiff_t{width} * height));
        if (patch.is_webp)
            WebPDecodeRGBAInto(data, patch.image.size(), &pixels[0].x, 4 * pixels.size(), 4 * width);
        else
            tjDecompress2(decoder.get(), data, patch.image.size(), &pixels[0].x, width, 0, height, TJPF_RGBA, 0);
        const int shift = width == across ? 0 : 2 * width >= across ? 1 : 2;
        for (const auto& [x, y, w, h] : patch.rects) {
            for (int row = y; row < y + h; ++row) {
                const heddle::uchar4* from = pixels.data() + std::ptrdiff_t{(row - top) >> shift} * width;
                heddle::uchar4* to = seen_.picture.pixels.data() + std::ptrdiff_t{row} * seen_.picture.size.width;
                for (int column = x; column < x + w; ++column) to[column] = from[(column - left) >> shift];
            }
        }
    }

    Link link_;
    boost::asio::io_context io_;
    boost::beast::websocket::stream<Tcp::socket, false> socket_{io_};
    WallClock::time_point start_ = WallClock::now();
    std::multimap<double, std::function<void()>> tasks_;
    double link_free_ms_ = 0, last_drawn_ms_ = 0;
    std::vector<double> inputs_ms_;
    std::size_t inputs_shown_ = 0;
    Viewing seen_;
};

}  // namespace

Viewing orbit_remotely(const heddle::ServeAddress& address, heddle::Size size, Link link, double seconds) {
    return RemoteViewer(address, size, link).run(seconds);
}

}  // namespace bench
