// Draws arrays of numbers from device memory: images, slices, volumes, isosurfaces, arrows, streamlines, points, lines,
// coloured meshes and plots. docs/fields.md is the manual. Use these on their engine's thread.
#pragma once

#include <heddle/field_look.h>
#include <heddle/numbers.h>
#include <heddle/written_mesh.h>

namespace heddle {

namespace fields {
class Drawing;
}

enum class FieldKind { image, slice, volume, isosurface, arrows, streamlines, points, lines, mesh, plot };

/// An array of numbers or vectors, which kernels read in place in every frame.
struct FieldData {
    FieldData() = default;
    /// One of the engine's buffers, or one member of each of its structs, as in `{cells, &Cell::density}`.
    template <class T>
    FieldData(const Buffer<T>& whole) : buffer(whole.bytes()), numbers(static_cast<const T*>(nullptr)) {}
    template <class Struct, class Member>
    FieldData(const Buffer<Struct>& whole, Member Struct::*member)
        : buffer(whole.bytes()), numbers(static_cast<const Member*>(nullptr), sizeof(Struct)) {
        static const Struct example{};
        offset_bytes = static_cast<std::size_t>(reinterpret_cast<const char*>(&(example.*member)) -
                                                reinterpret_cast<const char*>(&example));
    }
    /// The program's own device memory, which must last for as long as it is drawn.
    FieldData(const Numbers& own) : numbers(own) {}
    template <class T>
    FieldData(const T* own) : numbers(own) {}

    detail::BufferBytes buffer = {};
    std::size_t offset_bytes = 0;  ///< Of the first number within the buffer.
    Numbers numbers = {};          ///< For a buffer, it has no `first`.
};

struct FieldOptions {
    FieldKind kind = FieldKind::image;
    FieldData data = {};  ///< The field. For points and lines, their positions. For a mesh, a value for each vertex.
    /// The grid's sizes, or in `x` a count. By default they are the buffer's.
    GridShape shape = {};
    FieldLook look = {};
    std::string name = {};                 ///< For its legend and its tunables. By default it is the buffer's.
    FieldData values = {};                 ///< For points and lines: what colours each position, if anything.
    std::optional<WrittenMesh> mesh = {};  ///< For a mesh.
};

/// From `Engine::add_field`. Its calls throw once it has been removed.
class HEDDLE_API FieldView {
public:
    explicit FieldView(std::weak_ptr<fields::Drawing> drawing) : state(std::move(drawing)) {}

    [[nodiscard]] FieldKind kind() const;
    [[nodiscard]] const std::string& name() const;
    /// A change shows from the next frame, which throws if it is not valid.
    [[nodiscard]] FieldLook& look() const;
    /// Draws another array of the same shape, as after a swap of two buffers. A frame's callback may call it too.
    void set_data(const FieldData& data) const;

    /// The values at the two ends of its colour map or its axis, in the last frame.
    [[nodiscard]] std::pair<double, double> range() const;
    /// An isosurface's vertices in the last frame, three for each triangle. It is good until the next frame.
    [[nodiscard]] Buffer<Vertex> vertices() const;

    std::weak_ptr<fields::Drawing> state;
};

/// The map's 256 colours, in sRGB.
HEDDLE_API std::vector<uchar4> color_table(ColorMap map);
HEDDLE_API const char* to_string(ColorMap map);
HEDDLE_API const char* to_string(FieldKind kind);

}  // namespace heddle
