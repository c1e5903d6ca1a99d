// The engine's side of the browser view.
#include <heddle/printable.h>
#include <heddle/serve.h>
#include <pwd.h>
#include <unistd.h>
#include <utf8.h>

#include <cstdio>

#include "audience.h"

namespace heddle {
namespace serving {
namespace {

constexpr std::string_view page =
#include "page.inc"
    ;

class BrowserWindow final : public RemoteWindow {
public:
    BrowserWindow(const ServeOptions& options, Access access)
        : options_(options), network_(options.address, options.port, std::move(access), page) {
        network_.start(audience_);
    }
    ~BrowserWindow() override {
        network_.stop();
        try {
            for (const std::filesystem::path& folder : audience_.uploads.keep_edited())
                say(LogLevel::warning, "Dropped files that you edited are kept in " + folder.string());
        } catch (const std::exception& error) {
            std::fprintf(stderr, "heddle: %s\n", error.what());
        }
    }

    [[nodiscard]] int port() const { return network_.port(); }
    [[nodiscard]] auto viewer_count() const { return audience_.count; }
    void say(LogLevel level, const std::string& text) const {
        if (options_.log) return options_.log(level, printable(text));
        std::fprintf(stderr, "heddle: %s%s\n", level == LogLevel::info ? "" : "warning: ", printable(text).c_str());
    }

    std::optional<Shape> poll(Engine& engine, Input& input) override {
        const Inbox::Contents taken = inbox_.take();
        input.events.insert(input.events.end(), taken.events.begin(), taken.events.end());
        input.dropped.insert(input.dropped.end(), taken.dropped.begin(), taken.dropped.end());
        if (taken.clipboard) {
            is_pasting_ = true;
            engine.set_clipboard(*taken.clipboard);
            is_pasting_ = false;
        }
        for (const std::string& warning : taken.warnings) say(LogLevel::warning, warning);
        inputs_taken_[engine.frames_drawn() % inputs_taken_.size()] = taken.inputs;
        if (std::exchange(is_captured_, engine.is_cursor_captured()) != engine.is_cursor_captured())
            announce("captured", is_captured_ ? "1" : "0");
        if (std::exchange(is_fullscreen_, engine.is_fullscreen()) != engine.is_fullscreen())
            announce("fullscreen", is_fullscreen_ ? "1" : "0");
        return options_.follows_page ? taken.shape : std::nullopt;
    }

    bool wants_frame() override { return audience_.wants_frame(); }
    void show(std::shared_ptr<const FramePixels> frame) override {
        const std::uint32_t inputs = inputs_taken_[frame->frame % inputs_taken_.size()];
        network_.post([this, pixels = std::move(frame), inputs] { audience_.show(pixels, inputs); });
    }

    void set_title(const std::string& title) override { announce("title", printable(title)); }
    void set_clipboard(const std::string& text) override {
        if (is_pasting_) return;
        network_.post([this, message = "clipboard " + utf8::replace_invalid(text)] {
            if (Viewer* viewer = audience_.controller()) viewer->socket->send(message);
        });
    }
    void offer_download(const std::filesystem::path& file) override {
        network_.post([this, path = std::filesystem::absolute(file)] {
            if (Viewer* viewer = audience_.controller()) viewer->download(path);
        });
    }

private:
    void announce(const std::string& name, const std::string& value) {
        network_.post([=, this] { audience_.announce(name, value); });
    }

    ServeOptions options_;
    Inbox inbox_;
    Network network_;
    Audience audience_{network_, inbox_};
    std::array<std::uint32_t, 8> inputs_taken_{};  ///< By each of the last frames.
    bool is_pasting_ = false, is_captured_ = false, is_fullscreen_ = false;
};

}  // namespace
}  // namespace serving

ServeAddress serve(Engine& engine, const ServeOptions& options) {
    const serving::Access access(options.allowed_hosts);
    auto made = std::make_unique<serving::BrowserWindow>(options, access);
    const serving::BrowserWindow& window = *made;
    engine.attach(std::move(made));

    const std::string& address = options.address;
    const bool is_any = address == "0.0.0.0" || address == "::";
    const std::string host = is_any                                   ? "127.0.0.1"
                             : address.find(':') != std::string::npos ? '[' + address + ']'
                                                                      : address;
    const std::string port = std::to_string(window.port());
    const std::string url = "http://" + host + ':' + port + "/?token=" + access.token();
    const passwd* user = ::getpwuid(::geteuid());
    window.say(LogLevel::info, "Open " + url);
    window.say(LogLevel::info, "From another machine, first run: ssh -L " + port + ':' + host + ':' + port + ' ' +
                                   (user != nullptr ? user->pw_name + std::string("@") : "") + serving::host_name());
    if (!address.starts_with("127.") && address != "::1")
        window.say(LogLevel::warning,
                   "Other machines can reach port " + port + ", and the token and the pictures travel unencrypted.");
    return {window.port(), access.token(), url, window.viewer_count()};
}

}  // namespace heddle
