#include "frame/display.h"

#include "platform/input_events.h"

namespace heddle::frame {

DisplayState::DisplayState(Services& services) : size(services.options.size), services_(services) {
    if (!services.context) return;
    const auto guard = services.guard_gl_state();
    const auto owner = services.own("renderer");
    size = services.context->surface().size();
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

void DisplayState::update(Engine& engine) {
    if (renderer) {
        const auto owner = services_.own("renderer");
        renderer->resize(host_target ? host_target->size : services_.context->surface().size());
        size = renderer->targets.size;
    }
    platform::apply_events(input);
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
}

}  // namespace heddle::frame
