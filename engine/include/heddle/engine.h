// The entry header. This is a complete Heddle program:
//
//     heddle::Engine engine({.title = "Sparks"});
//     auto sparks = engine.add_points({.count = 1'000'000});
//     auto velocity = engine.make_buffer<heddle::float4>(sparks.count());
//     auto fall = engine.load_kernel("fall.cu", "fall");
//     engine.run([&](heddle::Frame& frame) {
//         frame.launch(fall, sparks.count(), frame.span(sparks.positions()), frame.span(velocity), frame.dt());
//     });
//
// Threads: use an engine and its objects on the thread that made it. With a window, that must be the main thread.
// Lifetime: buffers, kernels and models may outlive their engine, but using them then throws.
// Errors: every failure throws heddle::Error. Create and remove things between frames or in an update callback:
// doing so in a callback that takes a Frame throws.
// Units: metres, seconds and radians, unless a name says otherwise. y is up.
#pragma once

#include <heddle/binding.h>
#include <heddle/detail/element_type.h>
#include <heddle/error.h>
#include <heddle/fields.h>
#include <heddle/files.h>
#include <heddle/frame.h>
#include <heddle/handles.h>
#include <heddle/hud.h>
#include <heddle/inspector.h>
#include <heddle/layer.h>
#include <heddle/live.h>
#include <heddle/neighbour_grid.h>
#include <heddle/particles.h>
#include <heddle/profiler.h>
#include <heddle/queries.h>
#include <heddle/remote_window.h>
#include <heddle/scene.h>
#include <heddle/shapes.h>
#include <heddle/system_info.h>
#include <heddle/tunables.h>
#include <heddle/written_mesh.h>
#include <heddle/written_texture.h>

#include <deque>
#include <functional>
#include <type_traits>
#include <utility>

namespace heddle {

struct SceneFileOptions {
    KernelOptions build = {};
    std::optional<std::size_t> count = {};  ///< Overrides the file's `count_or`, as `--count` does.
    bool wait_for_fix = false;              ///< If the file does not build, watch it until it does, rather than throw.
    bool in_background = false;             ///< The same, and frames go on during its first build too.
};

struct ScreenshotOptions {
    Size size = {0, 0};   ///< Up to 16,384 a side. By default it is as shown.
    bool overlay = true;  ///< Whether margins, layers and the HUD are in it, where they were. Legends always are.
};

/// Owns the GL context, the device that runs kernels, and the scene. Each frame runs your kernels and then draws.
class HEDDLE_API Engine {
public:
    /// Runs with the buffers mapped, and launches kernels.
    using FrameCallback = std::function<void(Frame&)>;
    /// Runs before a frame, with that frame's input, and may add, change, remove and query anything. `dt` is the
    /// seconds that the frame will simulate. It is still called while the scene is paused, with zero.
    using UpdateCallback = std::function<void(float dt)>;
    template <class Callback>
    static constexpr bool is_update = std::conjunction_v<std::negation<std::is_convertible<Callback, FrameCallback>>,
                                                         std::is_convertible<Callback, UpdateCallback>>;

    explicit Engine(const EngineOptions& options = {});
    ~Engine();
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;

    // Running

    /// Runs and draws one frame, without waiting for the GPU to finish it. `callback` is skipped while paused.
    /// Returns false, having done nothing, once the window is closed or `stop` has been called.
    bool step(const FrameCallback& callback = {});
    bool step(const UpdateCallback& update, const FrameCallback& callback);
    template <class Update>
    requires is_update<Update>
    bool step(Update update) { return step(std::move(update), {}); }
    /// For a program with its own simulation loop, to call after each iteration. It runs a frame only when one is due,
    /// and less often if drawing would take over a tenth of the time. It never waits for vsync, but stops the host from
    /// getting more than a few milliseconds ahead of the device. While someone has paused it, it keeps drawing and
    /// blocks.
    bool step_if_due(const FrameCallback& callback = {}, float max_per_second = 60);
    /// Runs `callback` now, between frames, and draws nothing. It maps buffers only if it uses one that GL draws.
    void compute(const FrameCallback& callback);
    /// Steps until `step` returns false.
    void run(const FrameCallback& callback = {});
    void run(const UpdateCallback& update, const FrameCallback& callback);
    template <class Update>
    requires is_update<Update>
    void run(Update update) { run(std::move(update), {}); }
    /// May be called from any thread or a signal handler.
    void stop() noexcept;
    /// For Ctrl+C. It is `stop`, and also ends a guarded launch that is taking unusually long, with its work half done.
    void interrupt() noexcept;
    /// Waits for the GPU, which brings `timings` and `counts` up to date.
    void finish();

    [[nodiscard]] bool paused() const;
    /// While paused, nothing is simulated, but the camera moves and the scene is culled and drawn.
    void set_paused(bool paused);
    /// Pauses, and lets one more frame of 1/60 s (or `fixed_dt`) run.
    void single_step();
    /// Restarts the simulation: time becomes `at_seconds`, particles start afresh, and `Frame::first` is true again.
    void restart(double at_seconds = 0);
    /// Whether `Frame::first` will be true in the next frame. An update callback can ask.
    [[nodiscard]] bool is_at_start() const;

    // Kernels and buffers

    /// `file` is the name, or the end of the path, of a file given to heddle_add_kernels; or else a path, which is
    /// built now. `name` may be an instance of a template, as in "sum<256>". Each set of `options.defines` gives
    /// another build of the file, with its own kernels and tunables.
    Kernel load_kernel(const std::filesystem::path& file, std::string_view name, const KernelOptions& options = {});

    [[nodiscard]] KernelInfo describe(const Kernel& kernel) const;

    /// Live editing (hot reload) of kernels and shaders.
    Live& live();

    /// Allocates `count` zeroed elements, at most 2^31 - 1. `name` appears in errors and in the profiler.
    template <class T>
    Buffer<T> make_buffer(std::size_t count, const std::string& name = "a buffer") {
        return Buffer<T>(allocate(count, detail::element_type<T>(), name));
    }

    /// The same with a shape, which dumps, loads and fields then follow.
    template <class T>
    Buffer<T> make_grid(GridShape shape, const std::string& name = "a buffer") {
        return Buffer<T>(allocate(shape, detail::element_type<T>(), name));
    }

    /// With Display::host, lets kernels read and write a GL buffer that the program owns. Do not delete, map or
    /// reallocate that buffer until the result and its copies are gone.
    template <class T>
    Buffer<T> borrow_gl_buffer(unsigned gl_name, const std::string& name = "a GL buffer") {
        return Buffer<T>(borrow(gl_name, detail::element_type<T>(), name));
    }

    /// Makes a Buffer of the program's own device memory, so that guards, checks and explanations know its extent.
    /// The memory must last until the result and its copies are gone, and must not overlap another buffer. Throws
    /// unless the device can read it.
    template <class T>
    Buffer<T> borrow(T* memory, std::size_t count, const std::string& name = "an array") {
        return Buffer<T>(borrow(memory, count, detail::element_type<T>(), name));
    }
    [[nodiscard]] bool can_read(const void* memory, std::size_t size_bytes) const;
    /// `make_buffer` and `borrow`, for a type that is known only at run time, as from `describe`.
    detail::BufferBytes allocate(std::size_t count, detail::ElementType type, const std::string& name);
    detail::BufferBytes borrow(void* memory, std::size_t count, detail::ElementType type, const std::string& name);

    /// Waits for the work on every CUDA stream of this device, whoever queued it. It does not wait for GL.
    void wait_for_device();

    /// The CUDA stream on which all kernels, copies and maps run, in order. Throws on the CPU backend.
    [[nodiscard]] Stream stream() const;

    NeighbourGrid make_neighbour_grid(const GridOptions& options);

    Tunables& tunables();
    /// Whether it is one of the engine's own settings, and not the scene's.
    [[nodiscard]] bool is_setting(const Tunable& tunable) const;
    /// Exposes a float, double, int or bool as a tunable, with a slider. A change to either the variable or the tunable
    /// reaches the other before the next frame's callback.
    template <class T>
    Binding bind(const std::string& name, T& variable, double low = 0, double high = 0) {
        return bind_variable(name, &variable, low, high);
    }

    // The scene

    /// Loads a model's file. "builtin:creature.glb" is the creature that comes with Heddle.
    Model load_model(const std::filesystem::path& path, const ModelOptions& options = {});
    /// Takes the result of a background load, and waits for it if necessary.
    Model load_model(const ModelLoad& load);
    Model make_model(const std::vector<Part>& parts);
    /// Removes the model and all its instances.
    void remove(const Model& model);
    /// Reads a model's meshes back from the GPU, each with its material, its node's name and its transform at rest.
    std::vector<Part> read_parts(const Model& model);
    Material material(const Model& model, const NameOrIndex& which);
    /// Changes a material for all the model's instances, except those that have replaced it.
    void set_material(const Model& model, const NameOrIndex& which, const Material& material);
    Instances add_instances(const Model& model, std::size_t count = 1);
    /// Removing a part of what one `add_instances` returned gives those objects `no_transform`, as a kernel may also
    /// do. Once all of it has been removed, at once or part by part, its memory is freed, and using it throws.
    void remove(const Instances& objects);
    /// Attaches objects[i] to the joint or node called `node` in carriers[i], like a sword to a hand. It follows the
    /// pose of the same frame, and `offset` is in the node's coordinates. With an empty name, they follow the carriers'
    /// origins. This replaces any earlier attachment.
    void attach(const Instances& objects, const Instances& carriers, std::string_view node,
                const Transform& offset = identity_transform());
    /// Makes `children` follow `parents`: one parent for all, or one each. Returns the children's local transforms, the
    /// identity at first, for the host or a kernel to write. This replaces any earlier attachment.
    Buffer<Transform> set_parent(const Instances& children, const Instances& parents);
    /// Undoes `attach` or `set_parent`. The objects stay where they are.
    void detach(const Instances& objects);
    /// Attaches a light, or one of a system's emitters, to one object, or to its joint or node of that name. Its
    /// position and direction are then in the coordinates of that, until it is detached. Nothing is read back from the
    /// GPU.
    void attach(const SceneLight& light, const Instances& carrier, std::string_view node = {});
    void attach(const Particles& particles, std::size_t emitter, const Instances& carrier, std::string_view node = {});
    void detach(const SceneLight& light);
    void detach(const Particles& particles, std::size_t emitter);
    Points add_points(const PointsOptions& options);
    Particles add_particles(const ParticlesOptions& options);
    WrittenMesh add_mesh(const MeshOptions& options);
    /// Draws an array as an image, a volume or one of the other kinds. While there is an image, no 3D scene is drawn.
    FieldView add_field(const FieldOptions& options);
    void remove(const FieldView& field);
    /// Those of scene files too.
    [[nodiscard]] std::vector<FieldView> fields() const;
    /// Adds a dynamic texture that starts as that image, or as transparent black.
    WrittenTexture add_texture(const Image& image);
    WrittenTexture add_texture(int width, int height);
    /// Materials that use it keep its last pixels.
    void remove(const WrittenTexture& texture);
    /// These stop the drawing. The buffers can still be used, and are freed after their last copy is gone.
    void remove(const Points& points);
    void remove(const WrittenMesh& mesh);
    void remove(const Particles& particles);
    /// Adds a GLSL post-processing effect, which runs after any added before and is reloaded on edits. See docs/api.md.
    Effect add_effect(const std::filesystem::path& shader);
    void remove(const Effect& effect);
    /// What custom shaders read as `frame.values`.
    std::array<float4, 4>& shader_values();
    /// Runs a one-file scene in every frame, before the callback. "builtin:NAME.cu" is one given to heddle_add_kernels.
    SceneFile add_scene_file(const std::filesystem::path& path, const SceneFileOptions& options = {});
    /// Frees its buffers. The camera and the sky stay as it set them.
    void remove(const SceneFile& file);
    /// Removes all models, instances, points, particles, meshes, fields, textures, added lights, effects and scene
    /// files.
    void clear_scene();
    /// What the scene holds: all that each `add_instances`, `add_light`, `add_particles` and `add_points` returned.
    [[nodiscard]] std::vector<Instances> objects() const;
    [[nodiscard]] std::vector<SceneLight> lights() const;
    [[nodiscard]] std::vector<Particles> particle_systems() const;
    [[nodiscard]] std::vector<Points> point_sets() const;

    Camera& camera();
    /// Sets `camera` from two column-major 4x4 matrices, as GL and GLM store them, and turns its control off. With
    /// Display::host, depth is from then on read and written with this projection. It may be orthographic, reversed-Z
    /// or infinite. An off-centre, oblique or mirrored projection throws.
    void set_camera(const float* view, const float* projection);
    /// The ray from the camera through a point in the picture, given in pixels from the top left.
    [[nodiscard]] Ray ray_through(float2 pixel) const;
    /// Picking: finds the nearest surface under a pixel, ignoring points and particles. Waits for the GPU.
    std::optional<Hit> pick(float2 pixel);
    /// Where a point is in the picture, in pixels from the top left. It may be outside. None if it is behind the
    /// camera.
    [[nodiscard]] std::optional<float2> to_screen(float3 position) const;

    // These test the triangles of visible objects, as they are now placed and posed. Each call waits for the GPU.

    /// The nearest hit, on either side of a triangle.
    std::optional<SurfaceHit> cast_ray(const Ray& ray, const QueryOptions& options = {});
    std::vector<std::optional<SurfaceHit>> cast_rays(std::span<const Ray> rays, const QueryOptions& options = {});
    /// The closest point of each object whose surface is within the sphere, nearest first.
    std::vector<SurfaceHit> overlap_sphere(const Sphere& sphere, const QueryOptions& options = {});
    std::vector<std::vector<SurfaceHit>> overlap_spheres(std::span<const Sphere> spheres,
                                                         const QueryOptions& options = {});

    Lighting& lighting();
    /// Shows that sRGB colour in place of the sky, which still lights the scene. With an alpha of zero, the background
    /// is transparent. With none, the sky is back.
    void set_background(std::optional<uchar4> color);
    /// Adds a light to those of `lighting`. Throws if there would be more than `Lighting::max_lights` in all.
    SceneLight add_light(const Light& light);
    void remove(const SceneLight& light);
    [[nodiscard]] Culling culling() const;
    /// These three are also the tunables `culling.stages`, `culling.lod` and `picture.raster`.
    void set_culling(Culling culling);
    void set_lod(bool on);
    void set_raster(Raster raster);
    /// Text, rectangles and images over the next frame.
    Hud& hud();
    /// Layers are updated and drawn in the order added.
    void add_layer(std::shared_ptr<Layer> layer);
    void remove(const std::shared_ptr<Layer>& layer);
    /// Shrinks the picture, so that layers can draw beside it. From a layer, it applies to that same frame. The
    /// mouse, the HUD and picking stay in the picture's pixels. Throws with Display::host.
    void set_margins(const Margins& margins);
    [[nodiscard]] Margins margins() const;
    /// The title of Heddle's own window and of a remote one.
    void set_title(const std::string& title);

    /// Shows every frame in that window too, and takes its input, for the rest of the engine's life. With
    /// `EngineOptions::vsync`, a headless engine then runs 60 frames a second. Throws if there already is one, and
    /// with Display::none or Display::host.
    void attach(std::unique_ptr<RemoteWindow> window);
    /// Whether someone can see it and give it input: it has a window of its own, or a remote one.
    [[nodiscard]] bool is_interactive() const;
    /// If there is a remote window, sends a copy of the file to the machine of whoever controls it.
    void offer_download(const std::filesystem::path& file);

    /// Adds to the next frame's input, as a window would.
    void send(const InputEvent& event);
    /// Hides the cursor and keeps it in the window, so that `Input::mouse_moved` has no bounds. The overlay then
    /// ignores the mouse.
    void set_cursor_captured(bool captured);
    [[nodiscard]] bool is_cursor_captured() const;
    /// Fills the monitor that the window is on. With no window of Heddle's own, this and the last are only remembered.
    void set_fullscreen(bool fullscreen);
    [[nodiscard]] bool is_fullscreen() const;

    // Queries and results

    [[nodiscard]] const SystemInfo& info() const;
    /// The free memory of the device that runs kernels.
    [[nodiscard]] std::size_t free_memory_bytes() const;
    [[nodiscard]] const Input& input() const;
    /// The system's clipboard if there is a window, and otherwise a private one.
    [[nodiscard]] std::string clipboard() const;
    void set_clipboard(const std::string& text);
    /// The size of the picture in pixels. It follows the window, or the host's viewport.
    [[nodiscard]] Size size() const;
    /// The same with the margins.
    [[nodiscard]] Size display_size() const;
    /// The DPI scale: how much larger than on an ordinary monitor a user interface should be drawn.
    [[nodiscard]] float interface_scale() const;
    /// Counts from when the engine was made, and includes paused frames.
    [[nodiscard]] std::uint64_t frames_drawn() const;
    /// The times of kernels, passes and frames, in order of first use. References stay valid for the engine's life.
    [[nodiscard]] const std::deque<Timing>& timings() const;
    /// Forgets the samples so far, as after a warm-up.
    void clear_timings();
    [[nodiscard]] Counts counts() const;
    Profiler& profiler();
    [[nodiscard]] const Profiler& profiler() const;
    [[nodiscard]] const Inspector& inspector() const;
    /// Lists every model, kernel file, header and shader that the engine has read so far, and its tuning file. The
    /// panels' buttons refuse to save over these files, or over any that the program adds.
    FilesInUse& files_in_use();

    /// The last frame as shown, layers included. With Display::host it is only what Heddle added, with premultiplied
    /// alpha. Waits for the GPU.
    Image screenshot();
    /// Draws the same moment again, for a figure.
    Image screenshot(const ScreenshotOptions& options);
    /// The triangles that the last frame drew, in world coordinates, with their normals, at the detail drawn. Skinned
    /// vertices are read back from the buffer that the kernels wrote. Waits for the GPU. Throws after a `pick`, until
    /// the next frame.
    Mesh drawn_triangles();

private:
    detail::BufferBytes allocate(GridShape shape, detail::ElementType type, const std::string& name);
    detail::BufferBytes borrow(unsigned gl_name, detail::ElementType type, const std::string& name);
    Binding bind_variable(const std::string& name, detail::Variable variable, double low, double high);
    /// Throws on the wrong thread.
    [[nodiscard]] detail::EngineState& state() const;

    std::unique_ptr<detail::EngineState> state_;
};

}  // namespace heddle
