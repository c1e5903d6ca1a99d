// A window and its GL context, through GLFW. It tries NVIDIA's PRIME offload, the default driver, then software GL.
#include <algorithm>
#include <array>
#include <list>
#include <optional>
#include <span>
#include <utility>

#include "core/os/machine.h"
#include "core/text.h"
#include "platform/gamepad.h"
#include "platform/glfw.h"
#include "platform/surface.h"

namespace heddle::platform {
namespace {

std::optional<Key> to_key(int key) {
    const auto offset = [](Key first, int steps) { return static_cast<Key>(static_cast<int>(first) + steps); };
    if (key >= GLFW_KEY_SPACE && key <= GLFW_KEY_GRAVE_ACCENT) return static_cast<Key>(key);
    if (key >= GLFW_KEY_ESCAPE && key <= GLFW_KEY_END) return offset(Key::escape, key - GLFW_KEY_ESCAPE);
    if (key >= GLFW_KEY_F1 && key <= GLFW_KEY_F12) return offset(Key::f1, key - GLFW_KEY_F1);
    if (key >= GLFW_KEY_LEFT_SHIFT && key <= GLFW_KEY_RIGHT_SUPER)
        return offset(Key::shift, (key - GLFW_KEY_LEFT_SHIFT) % 4);
    if (key == GLFW_KEY_KP_ENTER) return Key::enter;
    return std::nullopt;
}

char letter_on(int key) {
    const char* name = glfw().glfwGetKeyName(key, 0);
    if (name != nullptr && name[0] >= 'a' && name[0] <= 'z') return name[0];
    // In a layout with no Latin letters, shortcuts go by the keys' positions on a US keyboard.
    return key >= 'A' && key <= 'Z' ? static_cast<char>(key - 'A' + 'a') : '\0';
}

std::string last_error() {
    const char* description = nullptr;
    glfw().glfwGetError(&description);
    return description != nullptr ? description : "no reason given";
}

std::optional<RawGamepad> read_gamepad() {
    static_assert(GLFW_GAMEPAD_BUTTON_DPAD_LEFT == static_cast<int>(GamepadButton::left));
    for (int joystick = GLFW_JOYSTICK_1; joystick <= GLFW_JOYSTICK_LAST; ++joystick) {
        if (GLFWgamepadstate state; glfw().glfwGetGamepadState(joystick, &state) != 0)
            return RawGamepad{std::to_array(state.buttons), std::to_array(state.axes)};
    }
    return std::nullopt;
}

/// The monitor that shows that point of the desktop, or else the primary one. Null if there is none.
GLFWmonitor* monitor_at(int2 point) {
    int count = 0;
    GLFWmonitor** all = glfw().glfwGetMonitors(&count);
    for (GLFWmonitor* monitor : std::span(all, static_cast<std::size_t>(count))) {
        int2 corner{};
        glfw().glfwGetMonitorPos(monitor, &corner.x, &corner.y);
        const GLFWvidmode* mode = glfw().glfwGetVideoMode(monitor);
        if (mode != nullptr && point.x >= corner.x && point.x < corner.x + mode->width && point.y >= corner.y &&
            point.y < corner.y + mode->height)
            return monitor;
    }
    return count > 0 ? all[0] : nullptr;
}

class Window final : public Surface {
public:
    Window(GLFWwindow* window, const EngineOptions& options)
        : window_(window, glfw().glfwDestroyWindow), size_(options.size) {
        enter();
        glfw().glfwSwapInterval(options.vsync ? 1 : 0);
        glfw().glfwSetWindowUserPointer(window, this);
        glfw().glfwSetKeyCallback(window, [](GLFWwindow* w, int code, int /*scancode*/, int action, int /*modifiers*/) {
            const bool down = action != GLFW_RELEASE, repeat = action == GLFW_REPEAT;
            if (const std::optional<Key> key = to_key(code))
                push(w, {InputEvent::Type::key, static_cast<int>(*key), down, {}, repeat, letter_on(code)});
        });
        glfw().glfwSetCharCallback(window, [](GLFWwindow* w, unsigned code) {
            push(w, {InputEvent::Type::character, static_cast<int>(code)});
        });
        glfw().glfwSetMouseButtonCallback(window, [](GLFWwindow* w, int button, int action, int /*modifiers*/) {
            if (button <= GLFW_MOUSE_BUTTON_MIDDLE)
                push(w, {InputEvent::Type::mouse_button, button, action == GLFW_PRESS});
        });
        glfw().glfwSetScrollCallback(window, [](GLFWwindow* w, double x, double y) {
            push(w, {InputEvent::Type::wheel, 0, false, {static_cast<float>(x), static_cast<float>(y)}});
        });
        glfw().glfwSetCursorPosCallback(window, [](GLFWwindow* w, double x, double y) {
            const double scale = self(w).pixels_per_unit_;
            const float2 pixels{static_cast<float>(x * scale), static_cast<float>(y * scale)};
            push(w, {InputEvent::Type::mouse_move, 0, false, pixels});
        });
        glfw().glfwSetDropCallback(window, [](GLFWwindow* w, int count, const char** paths) {
            self(w).dropped_.insert(self(w).dropped_.end(), paths, paths + count);
        });
        measure();
    }

    void release() override {
        if (glfw().glfwGetCurrentContext() == window_.get()) glfw().glfwMakeContextCurrent(nullptr);
    }
    void stop_waiting_for_vsync() override { glfw().glfwSwapInterval(0); }
    void make_current() override {
        if (glfw().glfwGetCurrentContext() != window_.get()) glfw().glfwMakeContextCurrent(window_.get());
    }
    [[nodiscard]] GlFunction find_function(const char* name) const override { return glfw().glfwGetProcAddress(name); }
    [[nodiscard]] Size size() const override { return size_; }
    void set_title(const std::string& title) override { glfw().glfwSetWindowTitle(window_.get(), title.c_str()); }
    void swap() override { glfw().glfwSwapBuffers(window_.get()); }

    [[nodiscard]] std::string clipboard() const override {
        const char* text = glfw().glfwGetClipboardString(window_.get());
        return text != nullptr ? core::normalise_text(text) : "";
    }
    void set_clipboard(const std::string& text) override { glfw().glfwSetClipboardString(window_.get(), text.c_str()); }

    void set_cursor_captured(bool captured) override {
        if (captured == is_cursor_captured()) return;
        Surface::set_cursor_captured(captured);
        glfw().glfwSetInputMode(window_.get(), GLFW_CURSOR, captured ? GLFW_CURSOR_DISABLED : GLFW_CURSOR_NORMAL);
        if (glfw().glfwRawMouseMotionSupported() != 0)
            glfw().glfwSetInputMode(window_.get(), GLFW_RAW_MOUSE_MOTION, captured ? GLFW_TRUE : GLFW_FALSE);
        has_cursor_jumped_ = true;
    }

    // The monitor keeps its mode, and the window stays up when it loses the focus.
    void set_fullscreen(bool fullscreen) override {
        if (fullscreen == is_fullscreen()) return;
        GLFWwindow* window = window_.get();
        if (fullscreen) {
            glfw().glfwGetWindowPos(window, &windowed_.x, &windowed_.y);
            glfw().glfwGetWindowSize(window, &windowed_.z, &windowed_.w);
            GLFWmonitor* monitor = monitor_at({windowed_.x + windowed_.z / 2, windowed_.y + windowed_.w / 2});
            const GLFWvidmode* mode = monitor != nullptr ? glfw().glfwGetVideoMode(monitor) : nullptr;
            if (mode == nullptr) return;
            glfw().glfwSetWindowMonitor(window, monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
        } else {
            glfw().glfwSetWindowMonitor(window, nullptr, windowed_.x, windowed_.y, windowed_.z, windowed_.w, 0);
        }
        Surface::set_fullscreen(fullscreen);
    }

    bool poll(Input& input) override {
        // Vsync does not throttle a minimised window.
        if (glfw().glfwGetWindowAttrib(window_.get(), GLFW_ICONIFIED) != 0) glfw().glfwWaitEventsTimeout(0.05);
        const bool is_open = !is_closed();
        measure();
        gamepad_.poll(read_gamepad(), events_);
        if (std::exchange(has_cursor_jumped_, false)) {
            // Capturing and letting go put the cursor elsewhere, which is no movement of the mouse.
            double x = 0, y = 0;
            glfw().glfwGetCursorPos(window_.get(), &x, &y);
            input.mouse = {static_cast<float>(x * pixels_per_unit_), static_cast<float>(y * pixels_per_unit_)};
            std::erase_if(events_, [](const InputEvent& event) { return event.type == InputEvent::Type::mouse_move; });
        }
        input.events.insert(input.events.end(), events_.begin(), events_.end());
        input.dropped.swap(dropped_);
        dropped_.clear();
        events_.clear();
        return is_open;
    }

    bool is_closed() override {
        glfw().glfwPollEvents();
        return glfw().glfwWindowShouldClose(window_.get()) != 0;
    }

    [[nodiscard]] float interface_scale() const override {
        float scale = 1;
        glfw().glfwGetWindowContentScale(window_.get(), &scale, nullptr);
        return std::max(scale, 1.0F);
    }

private:
    static Window& self(GLFWwindow* window) { return *static_cast<Window*>(glfw().glfwGetWindowUserPointer(window)); }
    static void push(GLFWwindow* window, const InputEvent& event) { self(window).events_.push_back(event); }

    void measure() {
        Size pixels, units;
        glfw().glfwGetFramebufferSize(window_.get(), &pixels.width, &pixels.height);
        glfw().glfwGetWindowSize(window_.get(), &units.width, &units.height);
        if (pixels.width <= 0 || pixels.height <= 0 || units.width <= 0) return;
        size_ = pixels;
        pixels_per_unit_ = static_cast<double>(pixels.width) / units.width;
    }

    std::unique_ptr<GLFWwindow, void (*)(GLFWwindow*)> window_;
    Size size_;
    double pixels_per_unit_ = 1;
    int4 windowed_ = {};  ///< Its place and size before it went fullscreen.
    bool has_cursor_jumped_ = false;
    GamepadEvents gamepad_;
    std::vector<InputEvent> events_;
    std::vector<std::filesystem::path> dropped_;
};

using Settings = std::vector<std::pair<const char*, const char*>>;

/// GLFW 3.4 would choose Wayland, where the swap of a hidden window can block the simulation, and GLX's PRIME offload
/// does not apply. Older headers lack these names.
void prefer_x11() {
    constexpr int platform_hint = 0x00050003, x11 = 0x00060004;
    int (*is_supported)(int) = nullptr;
    if (!os::environment("DISPLAY").empty() && glfw().library.find("glfwPlatformSupported", is_supported) &&
        is_supported(x11) != 0)
        glfw().glfwInitHint(platform_hint, x11);
}

/// Environment variables choose the GL vendor as the display is opened. They stay set only if the attempt works.
GLFWwindow* attempt(const EngineOptions& options, const Settings& settings, std::string& failure) {
    std::list<os::ScopedEnvironment> environment;
    for (const auto& [name, value] : settings) environment.emplace_back(name, value);
    const bool in_use_elsewhere = glfw().glfwGetTimerFrequency() != 0;
    if (!in_use_elsewhere) prefer_x11();
    if (glfw().glfwInit() == 0)
        throw Error(Blame::system, "open a window", last_error(), "Check DISPLAY, or use --headless.");

    glfw().glfwDefaultWindowHints();
    glfw().glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfw().glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
    glfw().glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfw().glfwWindowHint(GLFW_OPENGL_DEBUG_CONTEXT, options.gl_debug ? GLFW_TRUE : GLFW_FALSE);
    glfw().glfwWindowHint(GLFW_SCALE_TO_MONITOR, options.size == EngineOptions{}.size ? GLFW_TRUE : GLFW_FALSE);
    glfw().glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);
    glfw().glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfw().glfwWindowHint(GLFW_STENCIL_BITS, 0);
    GLFWwindow* window =
        glfw().glfwCreateWindow(options.size.width, options.size.height, options.title.c_str(), nullptr, nullptr);
    if (window != nullptr) {
        for (os::ScopedEnvironment& variable : environment) variable.keep();
    } else {
        failure = last_error();
        if (!in_use_elsewhere) glfw().glfwTerminate();
    }
    return window;
}

bool should_offload(const SystemInfo& info) {
    const bool user_chose =
        !os::environment("__GLX_VENDOR_LIBRARY_NAME").empty() || !os::environment("LIBGL_ALWAYS_SOFTWARE").empty();
    return info.backend == Backend::cuda && !user_chose && !os::is_wsl() &&
           os::Library("libGLX_nvidia.so.0", os::Library::Unload::never);
}

}  // namespace

std::unique_ptr<Surface> open_window(const EngineOptions& options, SystemInfo& info) {
    const Settings offload{{"__NV_PRIME_RENDER_OFFLOAD", "1"}, {"__GLX_VENDOR_LIBRARY_NAME", "nvidia"}};
    const Settings software{
        {"__GLX_VENDOR_LIBRARY_NAME", "mesa"}, {"LIBGL_ALWAYS_SOFTWARE", "1"}, {"GALLIUM_DRIVER", "llvmpipe"}};
    std::string refusal, ignored;
    GLFWwindow* window = should_offload(info) ? attempt(options, offload, ignored) : nullptr;
    if (window == nullptr) window = attempt(options, {}, refusal);
    if (window == nullptr) {
        window = attempt(options, software, ignored);
        if (window == nullptr)
            throw Error(Blame::system, "open a window with OpenGL 4.5", refusal,
                        "Update the graphics driver, or install libgl1-mesa-dri for software GL.");
        info.advice.push_back(advise_on_refused_gl(refusal));
    }
    return std::make_unique<Window>(window, options);
}

}  // namespace heddle::platform
