// Options for creating an engine. They are plain data, which any thread may fill in, and which the engine copies.
#pragma once

#include <heddle/export.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct CUstream_st;  // NOLINT(readability-identifier-naming): CUDA's

namespace heddle {

/// The same type as cudaStream_t.
using Stream = CUstream_st*;

/// Where kernels run. `automatic` prefers CUDA and says why if it falls back; `cuda` throws instead.
enum class Backend { automatic, cuda, cpu };

/// CUDA-OpenGL interop: shared buffers, or copies through the host. `automatic` prefers `shared` and says why if it
/// falls back; `shared` throws instead.
enum class Interop { automatic, shared, copy };

enum class Display {
    automatic,  ///< A window if there is a display, otherwise headless.
    window,
    headless,  ///< Draws off screen through EGL.
    none,      ///< No GL at all: kernels, buffers and timings only.
    host,      ///< Draws into the program's own GL context, which must be current whenever the engine is used.
};

/// How edited kernels are built.
enum class BuildMode {
    checked,  ///< Guarded against bad accesses and endless loops. The times shown are those without the guards.
    fast,     ///< Unguarded, like the built-in kernels.
    debug,    ///< Guarded, unoptimised and with symbols, for gdb and cuda-gdb. It applies to unedited kernels too.
};

/// For a kernel file that is built while the program runs.
struct KernelOptions {
    std::vector<std::filesystem::path> include_folders = {};
    std::vector<std::string> defines = {};  ///< NAME or NAME=VALUE.
};

enum class LogLevel { info, warning, error };

/// Called on the engine's thread, except to say that an unguarded kernel has not returned.
using LogCallback = std::function<void(LogLevel, std::string_view)>;

struct Size {
    int width = 0;
    int height = 0;
    bool operator==(const Size&) const = default;
};

/// For Display::host.
struct HostOptions {
    using GlFunction = void (*)();

    std::function<GlFunction(const char*)> gl_loader = {};  ///< Such as glfwGetProcAddress.
    bool draws_sky = false;  ///< Draws the sky where nothing else was drawn. It lights the scene either way.
    std::function<std::string()> get_clipboard = {};  ///< These two are for the editor.
    std::function<void(const std::string&)> set_clipboard = {};
};

struct EngineOptions {
    std::string title = "Heddle";
    Size size = {1280, 720};  ///< Pixels. A window of the default size is scaled up on a high-DPI screen.
    Display display = Display::automatic;
    HostOptions host = {};
    Backend backend = Backend::automatic;
    Interop interop = Interop::automatic;
    int device = 0;  ///< The CUDA device's number, after CUDA_VISIBLE_DEVICES has been applied.
    /// A CUDA stream of the program's, which must outlive the engine. Without one, the engine makes a blocking stream,
    /// which synchronises with CUDA's default stream.
    std::optional<Stream> stream = {};
    unsigned seed = 1;   ///< For everything random that the engine does.
    float fixed_dt = 0;  ///< A fixed time step in seconds. With 0, frames follow the clock.
    bool vsync = true;
    /// Asks for a debug context, which reports more and runs slower. So does HEDDLE_GL_DEBUG=1.
    bool gl_debug = false;
    LogCallback log = {};  ///< By default, messages go to standard error.

    /// The skinning budget: vertices a frame, at 16 bytes each, up to 134 million. Only what the scene could use is
    /// allocated. Over budget, characters are drawn at coarser LODs. It is passed if even their coarsest need more.
    std::size_t max_skinned_vertices = std::size_t{1} << 25U;

    /// Caps the first capacity of the compute rasteriser's list of clusters (meshlets), at 16 bytes each. If a frame
    /// overflows the list, GL draws that frame and the list grows.
    std::size_t first_cluster_room = std::size_t{1} << 22U;

    bool watch_files = true;  ///< Whether kernels and shaders are reloaded when their files change.
    BuildMode build_mode = BuildMode::checked;
    bool retry_faults = false;  ///< Runs a kernel file unguarded even if the same text has faulted before.
    /// Where tuning is kept. By default it is in the user's data folder; an empty path reads and stores nothing.
    std::optional<std::filesystem::path> tuning_file = {};
    /// A guarded launch that takes longer is stopped. Zero is no limit. A display's watchdog may allow less.
    float deadline_seconds = 5;
};

HEDDLE_API const char* to_string(BuildMode mode);

}  // namespace heddle
