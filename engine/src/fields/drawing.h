#pragma once

#include <heddle/fields.h>

#include "compute/kernels.h"
#include "core/bindings.h"
#include "interop/pool.h"
#include "kernels/fields/field_args.h"
#include "scene/drawables/mesh.h"

namespace heddle::fields {

inline constexpr uchar4 nan_color{255, 0, 255, 255};

/// FieldOptions, and what only a scene file or the engine can say.
struct Description : FieldOptions {
    bool is_grey = false;  ///< An image of single numbers shows them from black to white, with no legend.
    bool glows = false;    ///< Points or lines are only converted, for a PointBatch to draw.
    std::optional<std::pair<Color, Color>> ramp = {};  ///< In place of a colour map, and with no legend.
    scene::MeshDrawable* colored = nullptr;
};

struct Moment {
    double time;
    bool is_first, simulates;
};

/// One drawing of a field. In each frame, kernels read the field where it is and write something small or simple, which
/// GL draws: levels of a colour map, marks or triangles. This class has what all kinds share: the data, its range, the
/// colour map and the grid's box.
class Drawing : public scene::Drawable {
public:
    struct Services {
        interop::BufferManager& buffers;
        compute::Kernels& kernels;
    };

    /// Throws if the description is not valid.
    static std::shared_ptr<Drawing> make(Services services, Description description);

    /// Exposes what can be changed as tunables, under a name that is free.
    void bind(core::Bindings& bindings, const Tunables& tunables);
    void set_data(const FieldData& data);

    /// Between phases: follows changes to the look. Throws if it is not valid.
    virtual void prepare();
    /// Within a phase: launches its kernels. It waits for them, since legends need the range.
    virtual void extract(const Moment& moment) = 0;
    /// After that phase: returns true if a buffer was too small, and has now grown. Then `extract` must run again.
    virtual bool grow() { return false; }

    [[nodiscard]] bool is_drawn_in(Stage stage) const override;
    void draw(gl::PassContext& context, Stage stage, const scene::View& view, Pictures pictures) const override;

    [[nodiscard]] const std::string& name() const { return description.name; }
    [[nodiscard]] FieldKind kind() const { return description.kind; }
    [[nodiscard]] const FieldLook& look() const { return description.look; }
    [[nodiscard]] uint3 shape() const;
    /// Whether it is a grid that has a place in the 3D scene.
    [[nodiscard]] bool has_box() const { return kind() >= FieldKind::slice && kind() <= FieldKind::streamlines; }
    [[nodiscard]] kernels::GridBox box() const;
    [[nodiscard]] float3 box_size() const { return to_float3(shape()) * box().cell; }
    /// Whether its colours stand for values.
    [[nodiscard]] virtual bool has_color_map() const { return true; }

    Description description;
    // What the last `extract` found.
    double low = 0, high = 1;
    bool has_nan = false;
    std::vector<uchar4> colors;  ///< Of the colour map.

protected:
    Drawing(Services services, Description described);

    /// Within a phase: the data as kernels read it.
    [[nodiscard]] kernels::FieldArray array(const FieldData& data) const;
    /// Sets `low`, `high` and `has_nan`. It launches nothing if both limits are given.
    kernels::Scale find_range(const kernels::FieldArray& field);
    /// The same, given the least and the greatest finite values. If there are none, `least` is the larger.
    void set_range(double least, double greatest);
    void write_levels(kernels::Cells cells, const interop::Pool<kernels::Level>& levels);
    template <class Args>
    void run(const char* file, const char* kernel, std::size_t count, const Args& args) {
        compute::KernelState*& loaded = loaded_[kernel];
        if (loaded == nullptr) loaded = &services_.kernels.load_own(file, kernel);
        services_.kernels.run(*loaded, count, args);
    }
    /// Makes a buffer that belongs to this drawing.
    template <class T>
    [[nodiscard]] interop::Pool<T> pool(const char* what, interop::Role role, std::size_t count = 0) const {
        return {services_.buffers, fmt::format("{} of {}", what, name()), role, count};
    }
    /// The colour map in linear light, with the transfer function's opacity, and then NaN's colour.
    void bind_table(gl::PassContext& context) const;
    [[nodiscard]] GLuint table_name() const { return table_.gl_name(); }
    [[nodiscard]] Error refusal(const std::string& cause, const std::string& remedy = {}) const;

    Services services_;

private:
    void check(const FieldData& data) const;
    void check_look() const;

    interop::Pool<float4> table_;
    std::vector<float> table_key_;  ///< All that the table was made from.
    interop::Pool<kernels::RangeKeys> keys_;
    std::map<std::string_view, compute::KernelState*> loaded_;
    std::vector<Binding> bindings_;
};

// One for each file of this folder.
std::shared_ptr<Drawing> make_plane(Drawing::Services services, Description description);
std::shared_ptr<Drawing> make_volume(Drawing::Services services, Description description);
std::shared_ptr<Drawing> make_mesh_colors(Drawing::Services services, Description description);

/// Describes a buffer's elements, or one of their members, as in "velocity" or "velocity.x". Throws unless that is a
/// number or a vector. `any_four` takes any four numbers that are alike for a vector, whatever their names.
FieldData data_of(const std::shared_ptr<interop::Storage>& storage, const core::Type& element,
                  const std::string& member, bool any_four = false);

}  // namespace heddle::fields
