// The browser view, for a GPU that is somewhere else. Link heddle::serve for it. docs/browser.md is its manual.
#pragma once

#include <heddle/engine.h>

#include <atomic>

namespace heddle {

struct ServeOptions {
    int port = 8470;                    ///< 0 takes a free one.
    std::string address = "127.0.0.1";  ///< The IP address to listen on. The traffic is not encrypted.
    /// The names, or NAME:PORT, of proxies that the page is opened through.
    std::vector<std::string> allowed_hosts = {};
    bool follows_page = true;  ///< Whether a headless engine takes the size of the page that has control.
    LogCallback log = {};      ///< Gets the address to open, and refusals. By default they go to standard error.
};

/// Whoever has `url` can run code as this user.
struct ServeAddress {
    int port = 0;
    std::string token;
    std::string url;                                          ///< With the token.
    std::shared_ptr<const std::atomic<std::size_t>> viewers;  ///< How many pages are connected now.
};

/// Shows the engine in a browser for as long as it lasts, and says what address to open. Call this on the engine's
/// thread. Throws if the port is taken. For the panels, call `add_overlay` too.
HEDDLE_API ServeAddress serve(Engine& engine, const ServeOptions& options = {});

}  // namespace heddle
