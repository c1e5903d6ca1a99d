// The buffer inspector: reads back, summarises and exports an engine's buffers, and lists its memory use.
#pragma once

#include <heddle/buffer.h>
#include <heddle/kernel_profile.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

namespace detail {
class EngineState;
}
struct FieldData;
struct SceneFile;

enum class Scalar {
    float32,
    float64,
    int8,
    uint8,
    int16,
    uint16,
    int32,
    uint32,
    int64,
    uint64,
    color,    ///< One channel of a uchar4.
    frame,    ///< A Vertex's packed normal and tangent.
    pointer,  ///< A pointer, including the one in a Span.
    word,     ///< 32 bits of unknown or mixed type, shown as a float.
};

/// One number within an element.
struct Field {
    std::string name;  ///< As in "velocity.y". Empty if the element is a single number.
    std::size_t offset_bytes = 0;
    Scalar scalar = Scalar::float32;
    bool is_read_only = false;  ///< For a pointer: it points to const.
    bool is_guess = false;      ///< It is in a union of several types, or the compiler gave it no name.
};

struct BufferInfo {
    std::string name;  ///< Duplicate names are numbered, starting with " 2".
    std::string owner;
    std::string type;
    std::size_t count = 0;
    std::size_t element_bytes = 0;
    std::vector<Field> fields;  ///< As the kernel files' compiler laid the type out.
    GridShape shape = {};       ///< All zero if it was given only a count.
};

struct FieldSummary {
    static constexpr std::size_t bins = 64;

    std::string field;
    std::size_t finite = 0, nans = 0, infinities = 0;
    double low = 0, high = 0, mean = 0;            ///< Of the finite values, if there are any.
    std::array<std::size_t, bins> histogram = {};  ///< In equal steps from `low` to `high`.
};

struct MemoryUse {
    enum class Place { cuda, gl, host };

    std::string owner;
    std::string name;
    Place place = Place::host;  ///< A buffer that CUDA and GL share counts as GL's.
    std::size_t size_bytes = 0;
};

/// From `Engine::inspector`, and valid as long as the engine. Use it on the engine's thread, between frames. Reading a
/// buffer waits for the GPU. An unknown name throws.
class HEDDLE_API Inspector {
public:
    explicit Inspector(detail::EngineState& engine) : engine_(engine) {}

    [[nodiscard]] std::vector<BufferInfo> buffers() const;
    [[nodiscard]] BufferInfo buffer(std::string_view name) const;
    /// The name that a scene file's buffer has here, where another may have taken its own.
    [[nodiscard]] std::string name_of(const SceneFile& file, const std::string& buffer) const;

    /// Reads back every field of up to `count` elements, element by element.
    [[nodiscard]] std::vector<double> values(std::string_view name, std::size_t first, std::size_t count) const;
    /// Reads the whole buffer, and returns the range, mean and histogram of each field.
    [[nodiscard]] std::vector<FieldSummary> summarise(std::string_view name) const;
    /// Writes a file for numpy.load: a plain array if all fields have one type and no padding, else a structured one.
    void save_npy(std::string_view name, const std::filesystem::path& path) const;
    /// That file's bytes.
    [[nodiscard]] std::string to_npy(std::string_view name) const;

    /// Fills a buffer from a .npy file or an image. A scene file's buffer is filled at each start, in place of its
    /// LOAD. Throws, and changes nothing, unless the shapes and the types agree.
    void load(std::string_view name, const std::filesystem::path& path) const;
    /// Reads such a file as `load` does. The result compares the buffer, as it is then, with that.
    [[nodiscard]] std::function<Difference()> expect(std::string_view name, const std::filesystem::path& path) const;
    /// The buffer, or one member of its elements, for `Engine::add_field`.
    [[nodiscard]] FieldData data(std::string_view name, const std::string& member = {}) const;

    /// Compares a buffer with expected values, as `heddle check` compares CUDA with the CPU. `tolerance` is relative to
    /// a float's magnitude, or to its field's typical magnitude if that is larger. By default it is 1e-5, and integers
    /// must be equal.
    template <class T>
    [[nodiscard]] Difference compare(const Buffer<T>& buffer, std::span<const std::type_identity_t<T>> expected,
                                     std::optional<double> tolerance = {}) const {
        return compare_bytes(buffer.bytes(), std::as_bytes(expected), tolerance);
    }

    /// Every buffer and texture that the engine holds, by owner and then largest first.
    [[nodiscard]] std::vector<MemoryUse> memory() const;

private:
    [[nodiscard]] Difference compare_bytes(const detail::BufferBytes& bytes, std::span<const std::byte> expected,
                                           std::optional<double> tolerance) const;

    detail::EngineState& engine_;
};

HEDDLE_API const char* to_string(MemoryUse::Place place);
/// Formats a size, as in "1.5 GiB".
HEDDLE_API std::string size_text(double size_bytes);

}  // namespace heddle
