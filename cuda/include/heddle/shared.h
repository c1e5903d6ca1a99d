// For a header that both host code and a kernel file include: makes Span, the vector types and the scene's structs
// usable without `heddle::`. Host code that also includes cuda_runtime.h should qualify those names instead.
#pragma once

#include <heddle/playback.h>
#include <heddle/random.h>
#include <heddle/span.h>
#include <heddle/transform.h>
#include <heddle/vertex.h>

using namespace heddle;  // NOLINT(google-build-using-namespace): that is this header's job
