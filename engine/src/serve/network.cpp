#include "network.h"

#include <fcntl.h>
#include <heddle/error.h>

#include <algorithm>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>
#include <deque>
#include <thread>
#include <utility>

namespace heddle::serving {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using Tcp = asio::ip::tcp;
using Request = http::request<http::empty_body>;
/// Every operation gets this one type of handler, so that Beast's templates are instantiated once.
using Done = std::function<void(beast::error_code, std::size_t)>;

namespace {
class Connection;
}

struct Network::State {
    State(Access rules, std::string_view html) : access(std::move(rules)), page(html) {}

    void accept();
    void tick();

    Access access;
    std::string_view page;
    Listener* listener = nullptr;
    asio::io_context io{1};
    Tcp::acceptor acceptor{io};
    asio::steady_timer next_tick{io}, next_accept{io};
    std::deque<std::weak_ptr<Connection>> pending;  ///< Those that are not WebSockets yet, oldest first.
    int worker_count = std::clamp(static_cast<int>(std::thread::hardware_concurrency()) / 2, 1, 6);
    asio::thread_pool workers{static_cast<std::size_t>(worker_count)};
    std::thread thread;
};

namespace {

std::string_view view_of(beast::string_view text) {
    return {text.data(), text.size()};
}

/// Otherwise a compiler or ffmpeg, started by the engine, would keep it open.
void close_on_exec(int descriptor) {
    ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

/// One HTTP request, which gets the page or a refusal, or becomes a WebSocket.
class Connection final : public Socket, public std::enable_shared_from_this<Connection> {
public:
    Connection(Network::State& network, Tcp::socket socket) : network_(network), stream_(std::move(socket)) {}

    void start() {
        beast::error_code ignored;
        stream_.next_layer().set_option(Tcp::no_delay(true), ignored);
        close_on_exec(stream_.next_layer().native_handle());
        drop_after(max_request_time);
        parser_.header_limit(max_request_bytes);
        http::async_read(stream_.next_layer(), buffer_, parser_, then(&Connection::on_request));
    }
    [[nodiscard]] bool is_pending() const { return !is_websocket_ && stream_.next_layer().is_open(); }

    void send(std::string bytes, bool is_binary) override {
        if (is_ending_) return;
        unsent_bytes_ += bytes.size();
        unsent_.emplace_back(std::move(bytes), is_binary);
        if (unsent_.size() > max_unsent_messages || unsent_bytes_ > max_unsent_bytes) return drop();
        if (unsent_.size() == 1) write_next();
    }
    void refuse(const std::string& reason) override {
        if (is_ending_) return;
        send("refused " + reason, false);
        is_ending_ = true;
        drop_after(std::chrono::seconds(2));
    }
    void drop() override {
        is_ending_ = true;
        beast::error_code ignored;
        stream_.next_layer().close(ignored);
        deadline_.cancel();
    }

private:
    Done then(void (Connection::*step)(beast::error_code)) {
        return [self = shared_from_this(), step](beast::error_code error, std::size_t) { (*self.*step)(error); };
    }
    void drop_after(Clock::duration time) {
        deadline_.expires_after(time);
        deadline_.async_wait([self = shared_from_this()](beast::error_code error) {
            if (!error) self->drop();
        });
    }

    void on_request(beast::error_code error) {
        if (error == http::error::header_limit) return respond(431, "The request is over 16 KiB.");
        if (error) return respond(400, "That is not a request for Heddle's page.");
        const Request& request = parser_.get();
        if (request.method() != http::verb::get) return respond(405, "Only GET is answered.");
        if (request.count(http::field::host) != 1 || request.count(http::field::origin) > 1)
            return respond(400, "A request has one Host, and at most one Origin.");
        const auto origin = request.count(http::field::origin) == 1
                                ? std::optional(view_of(request[http::field::origin]))
                                : std::nullopt;
        if (const auto refusal =
                network_.access.check(view_of(request.target()), view_of(request[http::field::host]), origin)) {
            if (refusal->had_token) network_.listener->on_refusal(refusal->reason);
            return respond(refusal->status, refusal->reason);
        }
        if (!beast::websocket::is_upgrade(request)) return respond(200, network_.page);
        stream_.read_message_max(max_message_bytes);
        stream_.auto_fragment(false);
        stream_.async_accept(request, [self = shared_from_this()](beast::error_code failed) { self->on_open(failed); });
    }

    void respond(int status, std::string_view body) {
        response_ = "HTTP/1.1 " + std::to_string(status) + ' ' +
                    std::string(http::obsolete_reason(static_cast<http::status>(status))) +
                    "\r\nContent-Type: " + (status == 200 ? "text/html" : "text/plain") +
                    "; charset=utf-8\r\nContent-Length: " + std::to_string(body.size()) +
                    "\r\nContent-Security-Policy: default-src 'none'; script-src 'unsafe-inline'; "
                    "style-src 'unsafe-inline'; connect-src 'self'; img-src data:\r\n"
                    "X-Content-Type-Options: nosniff\r\nReferrer-Policy: same-origin\r\nCache-Control: no-store\r\n"
                    "Connection: close\r\n\r\n";
        response_ += body;
        asio::async_write(stream_.next_layer(), asio::buffer(response_), then(&Connection::on_responded));
    }
    // Closing with bytes unread would reset the connection, and the client might lose the answer.
    void on_responded(beast::error_code error) {
        if (!error) stream_.next_layer().shutdown(Tcp::socket::shutdown_send, error);
        if (error) return drop();
        stream_.next_layer().async_read_some(buffer_.prepare(4096), then(&Connection::on_responded));
    }

    void on_open(beast::error_code error) {
        if (error) return drop();
        is_websocket_ = true;
        deadline_.cancel();
        network_.listener->on_open(shared_from_this());
        network_.tick();
        read_next();
    }
    void read_next() {
        buffer_.clear();
        stream_.async_read(buffer_, then(&Connection::on_read));
    }
    void on_read(beast::error_code error) {
        if (error) {
            drop();
            network_.listener->on_close(*this);
            return network_.tick();
        }
        try {
            const std::string_view bytes(static_cast<const char*>(buffer_.cdata().data()), buffer_.size());
            if (!is_ending_) network_.listener->on_message(*this, bytes, stream_.got_binary());
        } catch (const std::exception& failure) {
            refuse(failure.what());
        }
        network_.tick();
        read_next();
    }

    void write_next() {
        stream_.binary(unsent_.front().second);
        stream_.async_write(asio::buffer(unsent_.front().first), then(&Connection::on_written));
    }
    void on_written(beast::error_code error) {
        if (error) return drop();
        unsent_bytes_ -= unsent_.front().first.size();
        unsent_.pop_front();
        if (!unsent_.empty()) return write_next();
        if (is_ending_)
            stream_.async_close(beast::websocket::close_code::policy_error,
                                [self = shared_from_this()](beast::error_code) { self->drop(); });
    }

    Network::State& network_;
    beast::websocket::stream<Tcp::socket, false> stream_;
    asio::steady_timer deadline_{network_.io};
    beast::flat_buffer buffer_;
    http::request_parser<http::empty_body> parser_;
    std::string response_;
    std::deque<std::pair<std::string, bool>> unsent_;
    std::size_t unsent_bytes_ = 0;
    bool is_websocket_ = false, is_ending_ = false;
};

}  // namespace

void Network::State::accept() {
    acceptor.async_accept([this](beast::error_code error, Tcp::socket socket) {
        if (error) {  // The process may be out of descriptors.
            next_accept.expires_after(std::chrono::milliseconds(100));
            return next_accept.async_wait([this](beast::error_code) { accept(); });
        }
        std::erase_if(pending, [](const auto& other) { return other.expired() || !other.lock()->is_pending(); });
        if (pending.size() >= max_pending_requests) pending.front().lock()->drop();
        const auto connection = std::make_shared<Connection>(*this, std::move(socket));
        pending.push_back(connection);
        connection->start();
        accept();
    });
}

void Network::State::tick() {
    next_tick.expires_at(listener->tick());
    next_tick.async_wait([this](beast::error_code error) {
        if (!error) tick();
    });
}

Network::Network(const std::string& address, int port, Access access, std::string_view page)
    : state_(std::make_unique<State>(std::move(access), page)) {
    const std::string attempt = "listen on " + address + ", port " + std::to_string(port);
    beast::error_code error;
    const Tcp::endpoint endpoint(asio::ip::make_address(address, error), static_cast<unsigned short>(port));
    if (error || port < 0 || port > 65535)
        throw Error(Blame::input, attempt, "that is not an IP address and a port",
                    "Give an address such as 127.0.0.1 or 0.0.0.0, and a port up to 65535.");
    Tcp::acceptor& acceptor = state_->acceptor;
    acceptor.open(endpoint.protocol(), error);
    if (!error) acceptor.set_option(Tcp::acceptor::reuse_address(true), error);
    if (!error) acceptor.bind(endpoint, error);
    if (!error) acceptor.listen(Tcp::acceptor::max_listen_connections, error);
    if (error == asio::error::address_in_use)
        throw Error(Blame::input, attempt, "that port is taken",
                    "Give another, or 0 for any free one, as in --serve 0.");
    if (error)
        throw Error(Blame::input, attempt, error.message(),
                    "Give one of this machine's addresses, and a port from 1024 up.");
    close_on_exec(acceptor.native_handle());
}

Network::~Network() {
    stop();
}

void Network::start(Listener& listener) {
    state_->listener = &listener;
    state_->accept();
    state_->thread = std::thread([this] { state_->io.run(); });
}

void Network::stop() {
    state_->io.stop();
    if (state_->thread.joinable()) state_->thread.join();
    state_->workers.join();
}

int Network::port() const {
    return state_->acceptor.local_endpoint().port();
}
int Network::worker_count() const {
    return state_->worker_count;
}

void Network::post(std::function<void()> task) {
    asio::post(state_->io, [state = state_.get(), run = std::move(task)] {
        run();
        state->tick();
    });
}
void Network::post_to_worker(std::function<void()> task) {
    asio::post(state_->workers, std::move(task));
}

}  // namespace heddle::serving
