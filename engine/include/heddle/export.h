#pragma once

/// Marks what the library exports. Everything else in it is hidden.
#if defined(__GNUC__)
#define HEDDLE_API __attribute__((visibility("default")))
#else
#define HEDDLE_API
#endif
