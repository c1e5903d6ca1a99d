#pragma once

#include <heddle/buffer.h>
#include <heddle/detail/element_type.h>
#include <heddle/span.h>

#include "gl/upload_ring.h"
#include "interop/map_timer.h"
#include "interop/storage.h"

namespace heddle::interop {

/// CUDA-OpenGL interop: owns an engine's buffers, and gets their contents from kernels to GL and back. In shared mode a
/// GL buffer is registered with CUDA and mapped. In copy mode (CUDA) and host mode (the CPU backend) kernels have their
/// own memory, and what they wrote is copied. No other class depends on the mode.
///
/// A phase is the span of time in which kernels may use the buffers and GL may not. It starts by mapping every shared
/// buffer, or by copying in what GL wrote. It ends by unmapping them, or by copying out what kernels wrote. A Span is
/// valid only in the phase that gave it, and buffers are made and grown only between phases. Each phase costs the GPU a
/// switch from GL to CUDA and back, so a frame has only one to three: see frame/frame_pipeline.cpp.
class BufferManager : core::NonCopyable {
public:
    /// A shared buffer of 2 GiB maps with the wrong size, so none that GL sees is that large, in any mode.
    static constexpr std::size_t max_drawn_bytes = std::size_t{2047} << 20U;
    /// See Storage::page_bytes.
    static constexpr std::size_t max_pages = 3;

    /// `gl` is null for an engine with no GL, where every buffer is for compute.
    BufferManager(compute::Device& device, gl::Api* gl, Mode mode, profile::Profiler& profiler);
    ~BufferManager();

    /// Makes a zeroed buffer, which is freed once nothing else holds it. Call it, `reserve` and `trim` only between
    /// phases, except to make a buffer for compute.
    std::shared_ptr<Storage> create(const std::string& name, std::size_t size_bytes, Role role,
                                    detail::ElementType type = {});
    /// Wraps a GL buffer that the host program made and still owns.
    std::shared_ptr<Storage> borrow(const std::string& name, GLuint gl_name, detail::ElementType type);
    /// Wraps device memory that the program made and still owns, as a buffer for compute.
    std::shared_ptr<Storage> borrow(const std::string& name, compute::Device::Block memory, detail::ElementType type);
    /// Grows it geometrically, but not past `limit_bytes`, until it holds `size_bytes`. It keeps the contents and
    /// zeroes the rest. On failure nothing has changed.
    void reserve(Storage& storage, std::size_t size_bytes, std::size_t limit_bytes);
    /// Shrinks it if under a quarter is in use, and there is room to do so.
    void trim(Storage& storage);
    /// Lets GL read a buffer that was made for compute, at the cost of a phase. On failure nothing has changed.
    void show_to_gl(Storage& storage);
    /// Throws unless buffers of these total sizes would fit, in every place that this mode keeps them.
    void require_room(double compute_bytes, double drawn_bytes, const std::string& what) const;
    void require_no_phase(const std::string& attempt) const;

    /// Swaps the memory of two buffers for compute, of one size.
    static void exchange(Storage& a, Storage& b);

    /// Host access, in order with the launches. These work within a phase or outside one.
    void write(Storage& storage, Range range, const void* data);
    void read(Storage& storage, Range range, void* data);

    enum class Phase {
        eager,  ///< Maps at once, and updates GL at its end.
        lazy,   ///< Maps only when a shared buffer is used, and leaves copies to GL to the next eager phase.
    };

    /// Runs `kernels` as one phase.
    template <class Work>
    void phase(const Work& kernels, Phase kind = Phase::eager) {
        begin_phase(kind);
        try {
            kernels();
            for (std::size_t i = 0; kind == Phase::eager && i < all_.size(); ++i) update_pages(*all_[i]);
        } catch (...) {
            abandon_phase();
            throw;
        }
        end_phase(kind);
    }

    /// Within a phase: the range as kernels address it. Unless T is const, the range counts as written.
    template <class T>
    Span<T> span(Storage& storage, Range range) {
        return {reinterpret_cast<T*>(address(storage, range, !std::is_const_v<T>)),
                static_cast<unsigned>(range.size() / sizeof(T)), 0};
    }
    char* address(Storage& storage, Range range, bool writes);

    /// Limits the copies to or from GL to the buffer's first `size_bytes`. Shared mode has no copies to limit.
    static void limit_copies(Storage& storage, std::size_t size_bytes) {
        if (size_bytes > storage.copy_limit_bytes) storage.touched.add({0, size_bytes});
        storage.copy_limit_bytes = size_bytes;
    }

    /// Between frames: frees the buffers that nothing holds, and publishes the time spent on mapping.
    void collect();

    /// Whether a GL buffer has been deleted since the last call. Its memory is held while GL has it attached anywhere.
    bool take_gl_deletions() { return std::exchange(has_deleted_gl_buffer_, false); }
    /// Bytes that passed through the host since the last call.
    std::uint64_t take_host_bytes() { return std::exchange(host_bytes_, 0); }
    void count_host_bytes(std::size_t size_bytes) { host_bytes_ += size_bytes; }

    /// Makes the engine's GL context and device current. Buffers call it, since users hold them apart from the engine.
    std::function<void()> enter = [] {};

    [[nodiscard]] compute::Device& device() const { return device_; }
    [[nodiscard]] const std::vector<std::shared_ptr<Storage>>& all() const { return all_; }

private:
    std::unique_ptr<Allocation> allocate(const std::string& name, std::size_t size_bytes, Role role);
    void reallocate(Storage& storage, std::size_t size_bytes);
    void start_pages(Storage& storage);
    void fit_pages(Storage& storage, std::size_t size_bytes);
    void update_pages(const Storage& storage);
    void begin_phase(Phase kind);
    void end_phase(Phase kind);
    void check_borrowed_buffers() const;
    std::shared_ptr<Storage> adopt(const std::string& name, std::unique_ptr<Allocation> allocation, Role role,
                                   detail::ElementType type);
    void abandon_phase() noexcept;
    /// Maps the shared buffers that are not yet, but of the dormant ones only `wanted`.
    void map(const Storage* wanted = nullptr);
    void unmap();
    void send_to_gl(Storage& storage);
    void send_to_gl(Storage& storage, Range drawn);
    void fetch_from_gl(Storage& storage);
    char* staging();

    static constexpr std::size_t staging_bytes = 32U << 20U, min_imported_bytes = 32U << 20U;

    compute::Device& device_;
    gl::Api* gl_;
    Mode mode_;
    profile::Profiler& profiler_;
    Timing* map_timing_ = nullptr;
    std::optional<MapTimer> map_timer_;
    std::optional<gl::UploadRing> ring_;
    compute::Device::Memory staging_;
    std::vector<std::shared_ptr<Storage>> all_;
    std::vector<void*> mapped_;
    unsigned next_id_ = 1;
    bool in_phase_ = false, has_deleted_gl_buffer_ = false;
    std::uint64_t host_bytes_ = 0;
};

/// Finds a public Buffer's storage, and makes its engine current. Throws if it is empty or has outlived its engine.
Storage& storage_of(const detail::BufferBytes& bytes);

inline Range range_of(const detail::BufferBytes& bytes) {
    return {bytes.offset, bytes.offset + bytes.size};
}

}  // namespace heddle::interop
