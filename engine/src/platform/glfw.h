#pragma once

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <heddle/error.h>

#include "core/os/library.h"

namespace heddle::platform {

// clang-format off
#define HEDDLE_GLFW_FUNCTIONS(X) \
    X(glfwCreateWindow) X(glfwDefaultWindowHints) X(glfwDestroyWindow) X(glfwGetClipboardString) \
    X(glfwGetCurrentContext) X(glfwGetError) X(glfwGetFramebufferSize) X(glfwGetKeyName) \
    X(glfwGetProcAddress) X(glfwGetTimerFrequency) X(glfwGetWindowAttrib) X(glfwGetWindowContentScale) \
    X(glfwGetWindowSize) X(glfwGetWindowUserPointer) X(glfwInit) X(glfwInitHint) X(glfwMakeContextCurrent) \
    X(glfwPollEvents) X(glfwSetCharCallback) X(glfwSetClipboardString) X(glfwSetCursorPosCallback) \
    X(glfwSetDropCallback) X(glfwSetKeyCallback) X(glfwSetMouseButtonCallback) X(glfwSetScrollCallback) \
    X(glfwSetWindowUserPointer) X(glfwSwapBuffers) X(glfwSwapInterval) X(glfwTerminate) \
    X(glfwWaitEventsTimeout) X(glfwWindowHint) X(glfwWindowShouldClose) X(glfwGetGamepadState) \
    X(glfwGetCursorPos) X(glfwSetInputMode) X(glfwRawMouseMotionSupported) X(glfwGetMonitors) \
    X(glfwGetMonitorPos) X(glfwGetVideoMode) X(glfwSetWindowMonitor) X(glfwGetWindowPos) X(glfwSetWindowTitle)
// clang-format on

/// GLFW's functions, loaded at run time, because the library needs X11 and a server may have none.
struct Glfw {
    Glfw() {
        bool complete = true;
#define HEDDLE_FIND(name) complete = library.find(#name, name) && complete;
        HEDDLE_GLFW_FUNCTIONS(HEDDLE_FIND)
#undef HEDDLE_FIND
        if (!complete)
            throw Error(Blame::system, "open a window", library ? "GLFW is older than 3.3" : library.error(),
                        "Install libglfw3.");
    }

    os::Library library = os::Library::of_system_or_package("libglfw.so.3");
#define HEDDLE_DECLARE(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
    HEDDLE_GLFW_FUNCTIONS(HEDDLE_DECLARE)
#undef HEDDLE_DECLARE
};

inline const Glfw& glfw() {
    static const Glfw functions;
    return functions;
}

}  // namespace heddle::platform
