// The command buffer that a scene's steps fill on the host. The engine then carries the commands out on the device.
#pragma once

#include <heddle/detail/scene_item.h>
#include <heddle/neighbours.h>

namespace heddle::detail {

enum class StepKind : unsigned {
    launch,
    fill,
    copy,
    copy_to_symbol,
    copy_to_texture,
    sort,
    exclusive_scan,
    inclusive_scan,
    sum,
    minimum,
    maximum,
    build_grid,
    reorder,
};

/// Each command, and each argument that follows a launch, starts at a multiple of 16 bytes.
HEDDLE_FN constexpr unsigned long long step_bytes(unsigned long long size_bytes) {
    return (size_bytes + 15) / 16 * 16;
}

struct alignas(16) StepHeader {
    StepKind kind;
    unsigned size_bytes;  ///< Of the whole command.
    unsigned file;        ///< An index into the manifest's files. Only a launch knows it.
    int line;
};

struct LaunchStep {
    StepHeader header;
    uint3 grid;
    unsigned kernel;  ///< An index into the manifest's kernels.
    uint3 block;
    unsigned shared_bytes;
};

struct StepBytes {
    const void* first;
    unsigned long long size_bytes;
};

/// Any other command. Bytes that are copied from the host follow it.
struct DataStep {
    StepHeader header;
    StepBytes from, to;
    /// The byte of a fill, the offset into a symbol, or the slot of a texture or a neighbour grid.
    unsigned long long number;
    bool has_bytes;
};

/// What steps see of one of the scene's declarations.
struct StepSlot {
    union {
        Span<char> buffer;  ///< Its `size` counts elements.
        unsigned long long texture;
        Neighbours grid;
    };
    StepBytes memory;  ///< That of a buffer at the start of the frame. Otherwise empty.
    unsigned number;
};

struct StepContext {
    double time;
    float dt;
    unsigned seed;
    unsigned long long frame;
    Mouse mouse;
    Viewpoint camera;

    StepSlot* slots = nullptr;
    unsigned slot_count = 0;
    bool is_full = false;  ///< A command did not fit.
    char *next = nullptr, *end = nullptr;
};

}  // namespace heddle::detail
