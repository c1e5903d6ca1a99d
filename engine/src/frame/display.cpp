#include "frame/display.h"

#include "platform/input_events.h"

namespace heddle::frame {

DisplayState::DisplayState(Services& services)
    : whole_size(services.options.size), size(whole_size), title(services.options.title), services_(services) {
    if (!services.context) return;
    const auto guard = services.guard_gl_state();
    const auto owner = services.own("renderer");
    size = whole_size = services.context->surface().size();
    renderer.emplace(services.context->api(), services.profiler, services.tunables, services.workspace, services.log,
                     services.options, size);
}

void DisplayState::find_host_target() {
    host_target = render::HostTarget::read(services_.context->api(),
                                           host_camera ? std::optional(host_camera->projection) : std::nullopt);
    const auto width = static_cast<float>(host_target->size.width),
               height = static_cast<float>(host_target->size.height);
    if (host_camera && std::abs(host_camera->aspect * height - width) > 2 + width / 100 && height > 1)
        services_.log.once(
            LogLevel::warning,
            "The projection given to set_camera has another shape than the viewport, so the pictures do not line up.");
}

bool DisplayState::poll() {
    input.events.swap(events_sent);
    events_sent.clear();
    input.dropped.clear();
    return !services_.context || services_.context->surface().poll(input);
}

// The picture keeps at least one pixel.
void DisplayState::place_picture(const Margins& room) {
    corner = {std::min(room.left, whole_size.width - 1), std::min(room.top, whole_size.height - 1)};
    size = {std::max(whole_size.width - corner.x - room.right, 1),
            std::max(whole_size.height - corner.y - room.bottom, 1)};
}

void DisplayState::resize(Size wanted, const Margins& room, bool may_reduce) {
    const auto owner = services_.own("renderer");
    whole_size = wanted;
    place_picture(room);
    // An effect's code counts in pixels, so it gets them all.
    is_dynamic = may_reduce && renderer->is_in_software && is_interactive() && !host_target &&
                 renderer->effects.empty() && services_.options.fixed_dt == 0 &&
                 renderer->settings.has_dynamic_resolution();
    const Size drawn = is_dynamic ? resolution.size_for(size) : size;
    renderer->resize(drawn, drawn != size);  // Enlarging would blend in the texels beside the picture.
    const auto fit = [&](std::optional<render::Screen>& screen, Size own) {
        const Size needed = render::room_for(own, screen ? screen->room : Size{0, 0});
        if (!screen || screen->room != needed) screen.emplace(services_.context->api(), needed);
        screen->use(own);
    };
    drawn != size ? fit(renderer->enlarged, size) : renderer->enlarged.reset();
    // A layer may set margins at any time, as when its panels are shown again.
    renderer->has_margins = false;
    if (whole_size != size || (!renderer->screen && !layers.empty())) fit(renderer->screen, whole_size);
    renderer->has_margins = whole_size != size;
}

void DisplayState::shift_mouse(int2 by) {
    input.mouse += to_float2(by);
    for (InputEvent& event : input.events) {
        if (event.type == InputEvent::Type::mouse_move) event.value += to_float2(by);
    }
}

float DisplayState::interface_scale() const {
    if (remote_shape_) return remote_shape_->interface_scale;
    return services_.context ? services_.context->surface().interface_scale() : 1;
}

void DisplayState::update(Engine& engine) {
    if (remote) {
        remote->collect();
        const std::optional<RemoteWindow::Shape> shape = remote->window().poll(engine, input);
        if (services_.info.display == Display::headless) remote_shape_ = shape;
    }
    input.mouse = mouse_;
    platform::apply_events(input);
    mouse_ = input.mouse;
    if (renderer) whole_size = host_target ? host_target->size : services_.context->surface().size();
    if (remote_shape_) whole_size = remote_shape_->size;
    place_picture(margins);
    canvas.corners.clear();
    canvas.indices.clear();
    canvas.batches.clear();
    // A layer may add or remove layers, itself too.
    for (std::size_t i = 0; i < layers.size();) {
        const std::shared_ptr<Layer> layer = layers[i];
        layer->update(engine, input, canvas);
        if (i < layers.size() && layers[i] == layer) ++i;
    }
    services_.enter();  // A layer may have used another engine.
    place_picture(margins);
    shift_mouse({-corner.x, -corner.y});
}

}  // namespace heddle::frame
