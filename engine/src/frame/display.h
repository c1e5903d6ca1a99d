#pragma once

#include "frame/dynamic_resolution.h"
#include "frame/hud_list.h"
#include "frame/remote_link.h"
#include "frame/services.h"
#include "platform/host_camera.h"
#include "render/renderer.h"

namespace heddle::frame {

/// Where an engine's picture goes and its input comes from: a window, an offscreen target or a host's framebuffer.
class DisplayState : core::NonCopyable {
public:
    explicit DisplayState(Services& services);

    /// For Display::host: notes what the host has bound. It comes before the state guard, which resets that.
    void find_host_target();
    /// Gathers the events since the last frame. Returns false once the window is closed.
    bool poll();
    /// Follows a change of size, applies the events to `input`, and lets each layer fill `canvas`.
    void update(Engine& engine);
    [[nodiscard]] bool is_interactive() const { return remote || services_.info.display == Display::window; }
    [[nodiscard]] float interface_scale() const;
    /// Makes the targets for a display of that size. `resolution` chooses the picture's only if it `may_reduce`.
    void resize(Size wanted, const Margins& room, bool may_reduce);
    /// Smaller than `size` under dynamic resolution.
    [[nodiscard]] Size drawn_size() const { return renderer ? renderer->targets.size : size; }

    Size whole_size, size;  ///< Of the display, and of the picture within it.
    int2 corner{};          ///< The picture's top left.
    Margins margins;
    std::optional<render::Renderer> renderer;  ///< None for Display::none.
    std::optional<platform::HostCamera> host_camera;
    std::optional<render::HostTarget> host_target;
    Input input;
    std::vector<InputEvent> events_sent;  ///< By `Engine::send`.
    std::vector<std::shared_ptr<Layer>> layers;
    HudList hud, annotations;
    Canvas canvas;
    std::optional<RemoteLink> remote;
    std::string title;
    DynamicResolution resolution;
    bool is_dynamic = false;  ///< Whether `resolution` chose this frame's size.

private:
    void place_picture(const Margins& room);
    void shift_mouse(int2 by);

    Services& services_;
    std::optional<RemoteWindow::Shape> remote_shape_;  ///< Only for a headless engine.
    float2 mouse_ = input.mouse;                       ///< In the display's pixels.
};

}  // namespace heddle::frame
