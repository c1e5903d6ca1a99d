#pragma once

#include <map>

#include "array.h"

namespace heddle::python {

/// By parameter: what an array held before a launch wrote to it, and its size in bytes.
using KeptInputs = std::map<std::size_t, std::pair<Buffer<char>, std::size_t>>;

/// Python's arguments for one launch, checked against the kernel's parameters. Making and destroying it needs the GIL.
class Arguments {
public:
    /// Raises TypeError or ValueError for one that does not suit its parameter. Nothing is converted with a loss.
    Arguments(Engine& engine, KernelInfo kernel, const py::tuple& given);

    /// Gives the arrays to the engine: in place, or else as copies on its GPU.
    void lend(Engine& engine);
    /// Copies those that the kernel may write. Its own output, as the input of a check, could hide a race.
    /// Returns false if it left one out for its size, as it does unless it `keeps_large` ones.
    bool keep_inputs(Engine& engine, KeptInputs& kept, bool keeps_large) const;
    /// Makes later launches run on fresh copies of what was kept, and of the other arrays.
    void use_copies(Engine& engine, const KeptInputs& kept);
    /// With no shape, it is over `count` items.
    void launch(Frame& frame, const Kernel& kernel, const std::optional<LaunchShape>& shape, std::size_t count);
    /// Brings back what the kernel may have written to copies of the host's arrays.
    void fetch() const;

private:
    /// The memory of one array, or of several that overlap.
    struct Region {
        char* first;
        std::size_t size_bytes;
        std::size_t parameter;
        bool is_on_gpu, is_written;
        bool is_uploaded = false;
        Buffer<char> buffer = {}, copy = {};
    };
    struct Value {
        alignas(16) std::array<char, 128> bytes{};
        Array array;
    };

    [[nodiscard]] std::string label(std::size_t parameter) const;
    void take_array(Engine& engine, std::size_t parameter, const py::handle& object);
    void take_numbers(std::size_t parameter, const py::handle& object);
    void join_regions();
    Buffer<char> allocate_like(Engine& engine, const Region& region) const;

    KernelInfo kernel_;
    std::vector<Value> values_;
    std::vector<Region> regions_;
};

}  // namespace heddle::python
