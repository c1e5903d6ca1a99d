// The sockets and the threads, on Boost.Beast. One thread runs every connection and the Listener, and a pool encodes.
#pragma once

#include <functional>
#include <memory>

#include "access.h"
#include "bounds.h"

namespace heddle::serving {

/// A WebSocket that has passed the checks of Access. Use it on the network's thread. No call reaches the Listener
/// before it returns.
class Socket {
public:
    virtual ~Socket() = default;
    /// A client that leaves too much unread is dropped.
    virtual void send(std::string bytes, bool is_binary = false) = 0;
    /// Sends `refused REASON` after what is waiting, and ends.
    virtual void refuse(const std::string& reason) = 0;
    /// Ends at once.
    virtual void drop() = 0;
};

class Listener {
public:
    virtual ~Listener() = default;
    virtual void on_open(const std::shared_ptr<Socket>& socket) = 0;
    /// An exception refuses the socket, with its text as the reason.
    virtual void on_message(Socket& socket, std::string_view bytes, bool is_binary) = 0;
    virtual void on_close(Socket& socket) = 0;
    /// A request had the token, and was refused for something else.
    virtual void on_refusal(const std::string& reason) = 0;
    /// Called after any of the above or a posted task, and at the time that it last returned.
    virtual Time tick() = 0;
};

class Network {
public:
    /// Throws if it cannot listen there.
    Network(const std::string& address, int port, Access access, std::string_view page);
    ~Network();

    void start(Listener& listener);
    /// Waits for the threads. Nothing is called after it.
    void stop();

    [[nodiscard]] int port() const;
    [[nodiscard]] int worker_count() const;
    // These two may be called on any thread.
    void post(std::function<void()> task);
    void post_to_worker(std::function<void()> task);

    struct State;

private:
    std::unique_ptr<State> state_;
};

}  // namespace heddle::serving
