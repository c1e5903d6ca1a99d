// Python's calls that show arrays, models and scene files.
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <chrono>

#include "session.h"

namespace heddle::python {
namespace {

using namespace py::literals;
using Triple = std::array<float, 3>;

struct DrawingHandle : Handle {};
struct ModelHandle : Handle {};
struct SceneHandle : Handle {};

float3 to_vector(const py::handle& triple) {
    const auto [x, y, z] = triple.cast<Triple>();
    return {x, y, z};
}

ColorMap find_map(const std::string& name) {
    std::string names;
    for (int i = 0; i < static_cast<int>(ColorMap::automatic); ++i) {
        if (name == to_string(ColorMap{i})) return ColorMap{i};
        names.append(i > 0 ? ", " : "") += to_string(ColorMap{i});
    }
    throw py::value_error("There is no colour map '" + name + "'. Choose from: " + names + '.');
}

/// False if there is no such option.
bool set_option(FieldLook& look, const std::string& key, const py::handle& value) {
    const auto set = [&]<class T>(const char* name, T& member) {
        if (key != name) return false;
        if constexpr (std::is_same_v<T, float3>)
            member = to_vector(value);
        else if constexpr (std::is_same_v<T, RangeLimit>)
            member = value.cast<double>();
        else if constexpr (std::is_same_v<T, ColorMap>)
            member = find_map(value.cast<std::string>());
        else
            member = value.cast<T>();
        return true;
    };
    if (key == "opacity") {
        std::ranges::copy(value.cast<std::array<float, FieldLook::opacity_points>>(), look.opacity);
        return true;
    }
    if (set("axis", look.axis)) {
        if (look.axis < 0 || look.axis > 2) throw py::value_error("`axis` must be 0, 1 or 2.");
        look.axis = 2 - look.axis;
        return true;
    }
    return set("map", look.map) || set("low", look.low) || set("high", look.high) || set("center", look.center) ||
           set("size", look.size) || set("spacing", look.spacing) || set("at", look.at) || set("level", look.level) ||
           set("density", look.density) || set("count", look.count) || set("width", look.width) ||
           set("point_size", look.point_size) || set("color", look.color) || set("lit", look.lit) ||
           set("legend", look.legend) || set("axes", look.axes) || set("linear", look.linear);
}

DrawingHandle add_drawing(const Handle& engine, FieldKind kind, Drawing::Objects objects, const py::kwargs& options) {
    const Use session(engine.owner);
    FieldLook look{.point_size = 0, .color = {0.1F, 0.35F, 0.8F}, .linear = false};
    std::string name = to_string(kind);
    for (const auto& [given_key, value] : options) {
        const auto key = given_key.cast<std::string>();
        try {
            if (key == "name")
                name = value.cast<std::string>();
            else if (!value.is_none() && !set_option(look, key, value))
                throw py::type_error("There is no option `" + key + "`. See help(heddle.Drawing).");
        } catch (const py::cast_error&) {
            throw py::type_error("The option `" + key + "` cannot be " + py::repr(value).cast<std::string>() +
                                 ". See help(heddle.Drawing).");
        }
    }
    const int id = ++session->last_id;
    Drawing& drawing =
        session->drawings.try_emplace(id, session->engine, session->array_kernels, kind, look, name).first->second;
    try {
        drawing.import(std::move(objects));
        session->show(drawing);
    } catch (...) {
        drawing.remove();
        session->drawings.erase(id);
        throw;
    }
    session->fit_camera(false);
    return {{engine.owner, id}};
}

void update(const DrawingHandle& self, const py::object& data, const py::object& values, const py::object& faces) {
    const Use session(self.owner);
    Drawing& drawing = self.in(session->drawings);
    const Drawing::Objects before = drawing.objects();
    try {
        drawing.import({data.is_none() ? before.data : data, values.is_none() ? before.values : values,
                        faces.is_none() ? before.faces : faces});
        if (!drawing.is_made()) session->show(drawing);
    } catch (...) {
        drawing.restore(before);
        throw;
    }
}

void bind_arrays(py::module_& module, py::class_<Handle>& engine) {
    py::class_<DrawingHandle>(module, "Drawing",
                              R"(Arrays that an engine shows. It keeps them alive, and reads them again for each frame.

The calls that make one take these options, each where it applies:
    name                The legend's title.
    map, low, high      A colour map, such as "viridis", and the values at its ends. By default those follow the data.
    color               Linear (r, g, b), where there are no values.
    linear              Whether an image's float colours are linear light, and not sRGB.
    point_size, width   Of points, in the positions' units, and of lines, in pixels.
    center, size        Of a grid's box, and its longest side. `spacing` is what a cell measures on the axes.
    axis, at            The array's axis that a slice is across, and where it is, from 0 to 1.
    density, opacity    A volume's extinction, and its eight opacities from `low` to `high`.
    count               How many arrows or streamlines.
    lit, legend, axes   Whether a coloured mesh is shaded, and whether those two are drawn.)")
        .def("update", update, "data"_a = py::none(), "values"_a = py::none(), "faces"_a = py::none(),
             "Shows other arrays, of any size, in place of those given. JAX's arrays need this, since they never "
             "change.")
        .def(
            "remove",
            [](const DrawingHandle& self) {
                const Use session(self.owner);
                self.in(session->drawings).remove();
                session->drawings.erase(self.id);
            },
            "Stops showing the arrays, and lets go of them.");

    const auto define = [&](FieldKind kind, const char* help) {
        engine.def(
            to_string(kind),
            [kind](const Handle& self, const py::object& array, const py::kwargs& options) {
                return add_drawing(self, kind, {array}, options);
            },
            "array"_a, help);
    };
    define(
        FieldKind::image,
        "Shows (height, width) values by a colour map, or (height, width, 3 or 4) colours. Images hide the 3D scene.");
    define(FieldKind::slice, "Shows a plane through (nz, ny, nx) values.");
    define(FieldKind::volume, "Ray-marches (nz, ny, nx) values.");
    define(FieldKind::arrows, "Shows a grid of vectors, (ny, nx, 2) or (nz, ny, nx, 3), as arrows.");
    define(FieldKind::streamlines, "Shows a grid of vectors, (ny, nx, 2) or (nz, ny, nx, 3), as streamlines.");
    define(FieldKind::plot, "Plots (n,) values as a curve, or the history of one number.");
    for (const auto& [kind, help] :
         {std::pair(FieldKind::points, "Shows (n, 3) or (n, 2) positions, coloured by (n,) values."),
          std::pair(FieldKind::lines,
                    "Shows a path, (n, 3), or segments, (n, 2, 3), coloured by a value for each position.")}) {
        engine.def(
            to_string(kind),
            [kind = kind](const Handle& self, const py::object& positions, const py::object& values,
                          const py::kwargs& options) {
                return add_drawing(self, kind, {positions, values}, options);
            },
            "positions"_a, "values"_a = py::none(), help);
    }
    engine.def(
        "isosurface",
        [](const Handle& self, const py::object& array, double level, const py::kwargs& options) {
            options["level"] = level;
            return add_drawing(self, FieldKind::isosurface, {array}, options);
        },
        "array"_a, "level"_a = 0.0, "Shows the surface on which (nz, ny, nx) values equal `level`.");
    engine.def(
        "mesh",
        [](const Handle& self, const py::object& vertices, const py::object& faces, const py::object& values,
           const py::kwargs& options) {
            return add_drawing(self, FieldKind::mesh, {vertices, values, faces}, options);
        },
        "vertices"_a, "faces"_a, "values"_a = py::none(),
        "Shows (n, 3) vertices and (m, 3) indices as triangles, coloured by (n,) values.");
}

void bind_models(py::module_& module, py::class_<Handle>& engine) {
    py::class_<ModelHandle>(module, "Model", "A model from a file.")
        .def_property(
            "position",
            [](const ModelHandle& self) {
                const float3 at = self.in(Use(self.owner)->models).second.position();
                return py::make_tuple(at.x, at.y, at.z);
            },
            [](const ModelHandle& self, const Triple& at) {
                self.in(Use(self.owner)->models).second.set_position({at[0], at[1], at[2]});
            },
            "Where it is, as (x, y, z).")
        .def(
            "play",
            [](const ModelHandle& self, const std::string& clip) {
                self.in(Use(self.owner)->models).second.play(clip);
            },
            "clip"_a, "Plays one of its animation clips.")
        .def(
            "remove",
            [](const ModelHandle& self) {
                const Use session(self.owner);
                session->engine.remove(self.in(session->models).first);
                session->models.erase(self.id);
            },
            "Removes it from the scene.");
    engine.def(
        "model",
        [](const Handle& self, const std::filesystem::path& path) {
            const Use session(self.owner);
            const ModelLoad load(path);
            while (!load.is_over()) {
                if (PyErr_CheckSignals() != 0) throw py::error_already_set();
                const py::gil_scoped_release no_gil;
                std::this_thread::sleep_for(std::chrono::milliseconds(5));
            }
            const Model model = session->engine.load_model(load);
            session->models.try_emplace(++session->last_id, model, session->engine.add_instances(model));
            session->fit_camera(false);
            return ModelHandle{{self.owner, session->last_id}};
        },
        "path"_a, "Shows a glTF, OBJ, PLY, FBX, STL, DAE or 3MF file.");
}

void bind_scenes(py::module_& module, py::class_<Handle>& engine) {
    py::class_<SceneHandle>(module, "Scene", "A scene file that runs in each frame.")
        .def(
            "__getitem__",
            [](const SceneHandle& self, const std::string& name) {
                const Use session(self.owner);
                const std::string own = session->engine.inspector().name_of(self.in(session->scenes), name);
                const py::bytes file = session->engine.inspector().to_npy(own);
                return py::module_::import("numpy").attr("load")(py::module_::import("io").attr("BytesIO")(file));
            },
            "name"_a, "Returns a copy of one of its buffers, as a NumPy array of its shape and type.")
        .def(
            "remove",
            [](const SceneHandle& self) {
                const Use session(self.owner);
                session->engine.remove(self.in(session->scenes));
                session->scenes.erase(self.id);
            },
            "Stops it, and frees its buffers.");
    engine.def(
        "play",
        [](const Handle& self, const std::filesystem::path& path, std::optional<std::size_t> count) {
            const Use session(self.owner);
            const py::gil_scoped_release no_gil;
            session->scenes.try_emplace(++session->last_id, session->engine.add_scene_file(path, {.count = count}));
            session->engine.restart();
            return SceneHandle{{self.owner, session->last_id}};
        },
        "path"_a, "count"_a = py::none(), "Runs a scene file in each frame, as `heddle play` does, from the start.");
}

}  // namespace

void bind_drawings(py::module_& module, py::class_<Handle>& engine) {
    bind_arrays(module, engine);
    bind_models(module, engine);
    bind_scenes(module, engine);
}

}  // namespace heddle::python
