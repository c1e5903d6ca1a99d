#pragma once

#include <heddle/serve.h>

#include <chrono>

namespace bench {

/// What lies between the server and the viewer. The default is nothing.
struct Link {
    double bits_per_second = 1e15;
    double round_trip_ms = 0;
};

struct Viewing {
    std::vector<double> intervals_ms;  ///< Between updates that show a new frame of the scene.
    std::vector<double> delays_ms;     ///< From each move of the mouse to the decoded picture that shows it.
    double seconds = 0, bytes = 0;
    heddle::Image picture;
};

/// Does what the page does, and decodes every image, while it drags the mouse to and fro. The first second is not
/// counted.
Viewing orbit_remotely(const heddle::ServeAddress& address, heddle::Size size, Link link, double seconds);

}  // namespace bench
