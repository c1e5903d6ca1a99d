// Headless rendering: a surfaceless EGL context on the device platform. GLFW's null platform fails on NVIDIA's driver.
#include <type_traits>

#define EGL_NO_X11
#define EGL_EGLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <fmt/core.h>
#include <heddle/error.h>

#include <algorithm>

#include "core/os/folders.h"
#include "core/os/library.h"
#include "core/os/machine.h"
#include "core/text.h"
#include "platform/surface.h"

namespace heddle::platform {
namespace {

constexpr const char* egl_remedy = "Install libegl1, and the GPU's driver or libegl-mesa0 and libgl1-mesa-dri.";

/// GLVND finds EGL drivers by JSON vendor files, which servers and containers often lack though they have the driver.
/// If NVIDIA's is missing, returns a list of vendor files that includes our copy of it.
std::string missing_vendor_list() {
    const os::Path own = os::fallback_folder() / "10_nvidia.json";
    std::error_code ignored;
    if (!os::environment("__EGL_VENDOR_LIBRARY_FILENAMES").empty() ||
        !os::environment("__EGL_VENDOR_LIBRARY_DIRS").empty() || !std::filesystem::exists(own, ignored))
        return {};
    std::string list = own.string();
    for (const char* folder : {"/etc/glvnd/egl_vendor.d", "/usr/share/glvnd/egl_vendor.d"}) {
        for (const auto& file : std::filesystem::directory_iterator(folder, ignored)) {
            if (core::contains(file.path().filename().string(), "nvidia")) return {};
            list += ':' + file.path().string();
        }
    }
    return list;
}

// clang-format off
#define HEDDLE_EGL_FUNCTIONS(X) \
    X(eglQueryDevicesEXT) X(eglQueryDeviceStringEXT) X(eglQueryDeviceAttribEXT) X(eglGetPlatformDisplayEXT) \
    X(eglInitialize) X(eglBindAPI) X(eglCreateContext) X(eglDestroyContext) X(eglMakeCurrent) \
    X(eglGetCurrentContext) X(eglGetError)
// clang-format on

struct Egl {
    Egl() {
        std::optional<os::ScopedEnvironment> vendors;
        if (const std::string list = missing_vendor_list(); !list.empty())
            vendors.emplace("__EGL_VENDOR_LIBRARY_FILENAMES", list.c_str());
        if (!library.find("eglGetProcAddress", get_proc_address))
            throw Error(Blame::system, "draw without a window", library.error(), egl_remedy);
        const auto find = [&](const char* name, auto& function) {
            function = reinterpret_cast<std::remove_reference_t<decltype(function)>>(get_proc_address(name));
            if (function == nullptr)
                throw Error(Blame::system, "draw without a window", fmt::format("EGL lacks {}", name), egl_remedy);
        };
#define HEDDLE_FIND(name) find(#name, name);
        HEDDLE_EGL_FUNCTIONS(HEDDLE_FIND)
#undef HEDDLE_FIND
        EGLint count = 0;
        eglQueryDevicesEXT(0, nullptr, &count);  // Loads the drivers.
    }

    [[nodiscard]] bool has(EGLDeviceEXT device, std::string_view extension) const {
        const char* extensions = eglQueryDeviceStringEXT(device, EGL_EXTENSIONS);
        return extensions != nullptr && core::contains(extensions, extension);
    }

    os::Library dispatch = os::Library::of_system_or_package("libGLdispatch.so.0");
    os::Library library = os::Library::of_system_or_package("libEGL.so.1");
    PFNEGLGETPROCADDRESSPROC get_proc_address{};
#define HEDDLE_DECLARE(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
    HEDDLE_EGL_FUNCTIONS(HEDDLE_DECLARE)
#undef HEDDLE_DECLARE
};

/// In order of preference.
enum class Rank { same_as_cuda, hardware, software };

std::vector<std::pair<Rank, EGLDeviceEXT>> ranked_devices(const Egl& egl, int cuda_device) {
    std::array<EGLDeviceEXT, 64> devices{};
    EGLint count = 0;
    egl.eglQueryDevicesEXT(devices.size(), devices.data(), &count);
    const bool software_only = os::environment("LIBGL_ALWAYS_SOFTWARE") == "1";
    std::vector<std::pair<Rank, EGLDeviceEXT>> ranked;
    for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
        Rank rank = egl.has(devices[i], "EGL_MESA_device_software") ? Rank::software : Rank::hardware;
        // The driver gives this ordinal after CUDA_VISIBLE_DEVICES, and none for a hidden GPU.
        EGLAttrib ordinal = -1;
        if (cuda_device >= 0 && egl.has(devices[i], "EGL_NV_device_cuda"))
            egl.eglQueryDeviceAttribEXT(devices[i], EGL_CUDA_DEVICE_NV, &ordinal);
        if (cuda_device >= 0 && ordinal == cuda_device) rank = Rank::same_as_cuda;
        if (!software_only || rank == Rank::software) ranked.emplace_back(rank, devices[i]);
    }
    std::ranges::stable_sort(ranked, {}, [](const auto& each) { return each.first; });
    return ranked;
}

class Headless final : public Surface {
public:
    Headless(const EngineOptions& options, SystemInfo& info) : size_(options.size) {
        // clang-format off
        const std::array<EGLint, 9> attributes{
            EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5,
            EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
            EGL_CONTEXT_OPENGL_DEBUG, options.gl_debug ? EGL_TRUE : EGL_FALSE, EGL_NONE};
        // clang-format on
        std::string refusal;
        for (const auto& [rank, device] : ranked_devices(egl_, info.backend == Backend::cuda ? options.device : -1)) {
            // Displays are shared by the whole process, so this never terminates one.
            display_ = egl_.eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
            if (egl_.eglInitialize(display_, nullptr, nullptr) == EGL_TRUE &&
                egl_.eglBindAPI(EGL_OPENGL_API) == EGL_TRUE)
                context_ = egl_.eglCreateContext(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes.data());
            if (context_ != EGL_NO_CONTEXT) {
                if (rank == Rank::software && !refusal.empty()) info.advice.push_back(advise_on_refused_gl(refusal));
                return;
            }
            refusal = fmt::format("EGL error {:#x}", egl_.eglGetError());
        }
        throw Error(Blame::system, "draw without a window",
                    refusal.empty() ? "EGL finds no device" : "no device has OpenGL 4.5 (" + refusal + ")", egl_remedy);
    }

    ~Headless() override {
        Headless::release();
        egl_.eglDestroyContext(display_, context_);
    }

    void release() override {
        if (egl_.eglGetCurrentContext() == context_)
            egl_.eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    }
    void make_current() override {
        if (egl_.eglGetCurrentContext() == context_ ||
            egl_.eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_TRUE)
            return;
        throw Error(Blame::system, "enter the GL context", fmt::format("EGL error {:#x}", egl_.eglGetError()),
                    "If the program has a GL context of its own, release that first, or use Display::host.");
    }
    [[nodiscard]] GlFunction find_function(const char* name) const override { return egl_.get_proc_address(name); }
    [[nodiscard]] Size size() const override { return size_; }

private:
    Egl egl_;
    Size size_;
    EGLDisplay display_ = EGL_NO_DISPLAY;
    EGLContext context_ = EGL_NO_CONTEXT;
};

}  // namespace

std::unique_ptr<Surface> open_headless(const EngineOptions& options, SystemInfo& info) {
    auto surface = std::make_unique<Headless>(options, info);
    surface->enter();
    return surface;
}

}  // namespace heddle::platform
