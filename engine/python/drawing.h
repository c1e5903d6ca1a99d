#pragma once

#include "source.h"

namespace heddle::python {

/// Arrays that are shown as one field, mesh or set of points. They are imported again for each frame, since their
/// library may have moved them.
class Drawing {
public:
    struct Objects {
        py::object data, values = py::none(), faces = py::none();
    };

    Drawing(Engine& engine, const ArrayKernels& kernels, FieldKind kind, const FieldLook& look, std::string name)
        : engine_(engine), kernels_(kernels), options_{.kind = kind, .look = look, .name = std::move(name)} {}

    /// With the GIL. Raises, and changes nothing, if an array does not suit it.
    void import(Objects given);
    [[nodiscard]] const Objects& objects() const { return objects_; }
    /// Goes back to those, from the next `import`.
    void restore(Objects before) { objects_ = std::move(before); }
    [[nodiscard]] bool is_on_gpu() const;
    [[nodiscard]] bool is_made() const { return is_made_; }

    /// Between frames: points the engine at the arrays, and makes again what was made for another shape or type.
    void prepare();
    /// After `prepare`: brings `bounds` up to date.
    void measure();
    /// Writes what GL draws, if this is a mesh or a large set of points.
    void write(Frame& frame);
    void remove();

    Bounds bounds{};  ///< When it was last made or measured.

private:
    /// The engine's fields have legends and exact colours, but GL draws each of their points.
    static constexpr std::size_t max_field_points = 1U << 18U;

    void arrange(Source& data, Source& values, Source& faces) const;
    void make(const std::array<Range, 3>& box);
    [[nodiscard]] std::size_t row_count() const { return data_.array.count() / data_.lanes; }
    [[nodiscard]] bool has_values() const { return values_.array.first != nullptr; }
    [[nodiscard]] bool has_positions() const {
        return options_.kind >= FieldKind::points && options_.kind <= FieldKind::mesh;
    }

    Engine& engine_;
    const ArrayKernels& kernels_;
    FieldOptions options_;
    Objects objects_;
    Source data_, values_, faces_;
    bool is_made_ = false;

    std::optional<FieldView> field_;
    std::optional<Points> points_;
    std::optional<WrittenMesh> mesh_;
    Buffer<float3> normals_;
    Range range_;
};

}  // namespace heddle::python
