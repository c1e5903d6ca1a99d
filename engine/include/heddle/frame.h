#pragma once

#include <heddle/buffer.h>
#include <heddle/kernel_handle.h>
#include <heddle/numbers.h>
#include <heddle/points.h>
#include <heddle/work_queue.h>

#include <array>
#include <cstdint>

namespace heddle {

namespace detail {
class EngineState;
}

/// What a frame's callback uses to launch kernels. Buffers are mapped, and kernels run in the order launched, before
/// the engine's own. A Frame and its spans are valid only during that callback, on the engine's thread: using them at
/// any other time throws.
class HEDDLE_API Frame {
public:
    explicit Frame(detail::EngineState& engine) : engine_(engine) {}
    Frame(const Frame&) = delete;
    Frame& operator=(const Frame&) = delete;

    /// Seconds that this frame simulates.
    [[nodiscard]] float dt() const;
    /// The seconds and the frames simulated before this one, since the start or a restart.
    [[nodiscard]] double time() const;
    [[nodiscard]] std::uint64_t index() const;
    /// True at the start and after a restart: the moment to set buffers up.
    [[nodiscard]] bool first() const { return index() == 0; }

    /// The CUDA stream, for the program's own launches, which may use the `data` of spans. Throws on the CPU backend.
    [[nodiscard]] Stream stream() const;

    /// Returns a view of the buffer, to pass to a kernel that reads and writes it.
    template <class T>
    Span<T> span(const Buffer<T>& buffer) {
        return make_span<T>(buffer.bytes(), true);
    }
    /// Returns a read-only view, which saves a copy outside shared mode.
    template <class T>
    Span<const T> const_span(const Buffer<T>& buffer) {
        return make_span<const T>(buffer.bytes(), false);
    }

    /// Launches enough threads for `count` items, in one dimension. A kernel that indexes by threadIdx checks its own
    /// bounds, as usual. Arguments are not converted: a number must have its parameter's size and kind, and a struct or
    /// a buffer must hold the same types. A Span may also be passed for a pointer.
    template <class... Arguments>
    void launch(const Kernel& kernel, std::size_t count, const Arguments&... arguments) {
        submit(kernel, nullptr, count, pack(arguments...));
    }
    template <class... Arguments>
    void launch(const Kernel& kernel, const LaunchShape& shape, const Arguments&... arguments) {
        submit(kernel, &shape, 0, pack(arguments...));
    }

    /// `launch`, for arguments whose types are known only at run time. With no shape, it is over `count` items.
    /// `uses_only_buffers` lets the guards refuse all other memory, as they do in a scene file.
    void submit(const Kernel& kernel, const LaunchShape* shape, std::size_t count,
                std::span<const detail::Argument> arguments, bool uses_only_buffers = false);

    /// Copies between two buffers of one size, on the device. It is timed under the name "copy".
    template <class T>
    void copy(const Buffer<T>& from, const Buffer<T>& to) {
        copy_bytes(from.bytes(), to.bytes());
    }

    /// Writes the points' positions from arrays of the program's own, in one kernel, named "show_points". Throws if
    /// an array is not in memory that kernels can read.
    void show(const Points& points, const PointSource& source);

    /// Sets every byte to zero, on the device.
    template <class T>
    void clear(const Buffer<T>& buffer) {
        clear_bytes(buffer.bytes());
    }

    /// Makes a queue of the items 0 to `count` - 1, for one launch. The first element of `counter` is its counter.
    WorkQueue work_queue(const Buffer<unsigned>& counter, std::size_t count);

private:
    template <class... Arguments>
    static std::array<detail::Argument, sizeof...(Arguments)> pack(const Arguments&... arguments) {
        static_assert((std::is_trivially_copyable_v<Arguments> && ...),
                      "pass frame.span(buffer), not the buffer itself");
        return {detail::Argument{&arguments, detail::argument_type(arguments)}...};
    }

    template <class T>
    Span<T> make_span(const detail::BufferBytes& bytes, bool writes) {
        const Span<char> mapped = address(bytes, writes);
        return {reinterpret_cast<T*>(mapped.data), static_cast<unsigned>(bytes.size / sizeof(T)), mapped.buffer};
    }

    Span<char> address(const detail::BufferBytes& bytes, bool writes);
    void clear_bytes(const detail::BufferBytes& bytes);
    void copy_bytes(const detail::BufferBytes& from, const detail::BufferBytes& to);

    detail::EngineState& engine_;
};

}  // namespace heddle
