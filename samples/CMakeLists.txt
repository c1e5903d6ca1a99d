file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/samples/standalone/")
add_library(heddle_samples OBJECT ${sources})
target_include_directories(heddle_samples PUBLIC . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(heddle_samples PUBLIC heddle::heddle PRIVATE fmt::fmt heddle::overlay)
heddle_precompile(heddle_samples)
heddle_add_kernels(heddle_samples showcase/herd.cu particles/whirl.cu galaxy/gravity.cu fluid/water.cu fluid/spheres.cu
                   transport/transport.cu crowd/steer.cu city/city.cu lab/lab.cu ocean.cu wind.cu)

# What `heddle new` writes, as string literals.
foreach(path starter.cu standalone/own_window/CMakeLists.txt standalone/own_window/main.cpp standalone/own_window/wave.cu)
    file(READ ${path} text)
    cmake_path(GET path FILENAME name)
    file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"starter(@text@)starter\"\n" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
endforeach()
