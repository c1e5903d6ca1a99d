# What the library and its build tool share.
file(GLOB shared_sources CONFIGURE_DEPENDS src/compute/source/*.cpp src/core/diagnostics.cpp src/core/error.cpp
     src/core/printable.cpp src/core/text.cpp src/core/os/files.cpp src/core/os/machine.cpp src/core/os/process.cpp)
add_library(heddle_headers INTERFACE)
target_include_directories(heddle_headers INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                           $<BUILD_INTERFACE:${HEDDLE_PRELUDE}> $<INSTALL_INTERFACE:include>)
target_compile_features(heddle_headers INTERFACE cxx_std_20)
# CMake 3.25.1, which Debian 12 has, does not know cuda_std_20.
target_compile_options(heddle_headers INTERFACE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-std=c++20>)
add_library(heddle_source OBJECT ${shared_sources})
target_include_directories(heddle_source PUBLIC src)
target_include_directories(heddle_source SYSTEM PUBLIC ${HEDDLE_UTFCPP_INCLUDE})
target_link_libraries(heddle_source PUBLIC heddle_headers fmt::fmt nlohmann_json::nlohmann_json)
heddle_precompile(heddle_source <fmt/core.h>)
heddle_unite(heddle_source)

add_executable(heddle-embed tools/embed.cpp)
add_executable(heddle::embed ALIAS heddle-embed)
target_link_libraries(heddle-embed PRIVATE heddle_source)

file(GLOB_RECURSE resources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ../shaders/*.glsl ../assets/*.glb
     ../cuda/include/*)
list(TRANSFORM resources PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE resource_paths)
add_custom_command(OUTPUT resources.cpp COMMAND heddle-embed resources ${PROJECT_SOURCE_DIR} resources.cpp ${resources}
                   font.otf=${HEDDLE_FONT} code_font.ttf=${HEDDLE_CODE_FONT}
                   DEPENDS heddle-embed ${resource_paths} ${HEDDLE_FONT} ${HEDDLE_CODE_FONT}
                   COMMENT "Embedding shaders, assets, fonts and the prelude" VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(REMOVE_ITEM sources ${shared_sources})
list(FILTER sources EXCLUDE REGEX "/src/(overlay|serve)/")
list(FILTER sources EXCLUDE REGEX "/without_[a-z]+.cpp$")
macro(leave_out_unless option pattern stand_in)
    if(NOT ${option})
        list(FILTER sources EXCLUDE REGEX ${pattern})
        list(APPEND sources ${stand_in})
    endif()
endmacro()
leave_out_unless(HEDDLE_NVCC "/src/compute/cuda/" src/compute/cuda/without_cuda.cpp)
leave_out_unless(HEDDLE_WINDOW "/src/platform/window.cpp" src/platform/without_window.cpp)
leave_out_unless(HEDDLE_LOADERS "/src/assets/(assimp/|gltf/|obj/obj.cpp|obj/mtl.cpp|ply/|read_model.cpp)" src/assets/without_loaders.cpp)

# Tests of the inner layers link these objects, since the library hides them.
add_library(heddle_objects OBJECT ${sources} resources.cpp)
target_include_directories(heddle_objects PUBLIC ${PROJECT_SOURCE_DIR}/cuda ${PROJECT_SOURCE_DIR})
target_link_libraries(heddle_objects PUBLIC heddle_source $<TARGET_OBJECTS:heddle_source> heddle_glad heddle_stb_image heddle_stb_image_write
                      meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX
                      Freetype::Freetype ${HEDDLE_WEBP} Boost::context Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(heddle_objects SYSTEM PUBLIC ${HEDDLE_WEBP_INCLUDE})
target_compile_definitions(heddle_objects PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}"
                           HEDDLE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" HEDDLE_BUILD_DIR="${PROJECT_BINARY_DIR}")
heddle_precompile(heddle_objects <fmt/core.h> <future> <thread>)
heddle_unite(heddle_objects)
if(HEDDLE_WINDOW)
    target_include_directories(heddle_objects SYSTEM PRIVATE ${HEDDLE_GLFW_INCLUDE})
endif()
if(HEDDLE_LOADERS)
    target_include_directories(heddle_objects SYSTEM PRIVATE ${HEDDLE_DRACO_INCLUDE})
    target_link_libraries(heddle_objects PUBLIC ${HEDDLE_DRACO})
endif()
set(cuda_include "")
if(HEDDLE_NVCC)
    list(GET HEDDLE_CUDA_INCLUDE 0 cuda_include)
    target_include_directories(heddle_objects SYSTEM PRIVATE ${HEDDLE_CUDA_INCLUDE} ${cuda_include}/../extras/CUPTI/include
                               ${cuda_include}/../../../extras/CUPTI/include)
endif()
set_source_files_properties(src/compute/nvrtc/toolkit.cpp PROPERTIES COMPILE_DEFINITIONS
                            "HEDDLE_NVCC=\"${HEDDLE_NVCC}\";HEDDLE_CUDA_INCLUDE=\"${cuda_include}\"")
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ../cuda/kernels/*.cu)
heddle_add_kernels(heddle_objects ${kernels})

add_library(heddle SHARED)
add_library(heddle::heddle ALIAS heddle)
target_link_libraries(heddle PUBLIC heddle_headers PRIVATE heddle_objects)
target_link_options(heddle PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(heddle PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR})

# The panels are compiled into whatever links them, against its ImGui.
file(GLOB_RECURSE overlay_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/src/overlay src/overlay/*.cpp)
add_library(heddle_panels INTERFACE)
add_library(heddle::panels ALIAS heddle_panels)
target_link_libraries(heddle_panels INTERFACE heddle)
foreach(name IN LISTS overlay_sources)
    if(NOT name MATCHES "^(overlay.cpp|imgui_bridge.cpp|theme.cpp|workbench/)")
        target_sources(heddle_panels INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/src/overlay/${name}>
                       $<INSTALL_INTERFACE:share/heddle/panels/${name}>)
    endif()
endforeach()

if(HEDDLE_OVERLAY)
    list(TRANSFORM overlay_sources PREPEND src/overlay/)
    add_library(heddle_overlay STATIC ${overlay_sources} $<TARGET_OBJECTS:heddle_fonts>)
    add_library(heddle::overlay ALIAS heddle_overlay)
    heddle_precompile(heddle_overlay)
    heddle_unite(heddle_overlay)
    cmake_path(GET HEDDLE_IMGUI FILENAME imgui_name)
    target_include_directories(heddle_overlay SYSTEM PUBLIC $<BUILD_INTERFACE:${HEDDLE_IMGUI_INCLUDE}>
                               $<INSTALL_INTERFACE:include/heddle/imgui>)
    target_link_libraries(heddle_overlay PUBLIC heddle $<BUILD_INTERFACE:${HEDDLE_IMGUI}>
                          $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/lib/heddle/${imgui_name}>)
    # ImGui comes later on the command line, and needs the fonts' code from this archive.
    target_link_options(heddle_overlay INTERFACE $<HOST_LINK:LINKER:--undefined=stbtt_InitFont>)
endif()

if(HEDDLE_SERVE)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/serve/page.html)
    file(READ src/serve/page.html page)
    file(CONFIGURE OUTPUT serve/page.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)
    file(GLOB serve_sources CONFIGURE_DEPENDS src/serve/*.cpp)
    # Tests of its parts link these objects, since the library hides them.
    add_library(heddle_serve_objects OBJECT ${serve_sources})
    target_include_directories(heddle_serve_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/serve)
    target_include_directories(heddle_serve_objects SYSTEM PUBLIC ${HEDDLE_TURBOJPEG_INCLUDE} ${HEDDLE_WEBP_INCLUDE} ${HEDDLE_UTFCPP_INCLUDE})
    target_link_libraries(heddle_serve_objects PUBLIC heddle_headers Boost::headers ${HEDDLE_TURBOJPEG} ${HEDDLE_WEBP} Threads::Threads)
    heddle_unite(heddle_serve_objects)
    set_source_files_properties(src/serve/network.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1)

    add_library(heddle_serve SHARED)
    add_library(heddle::serve ALIAS heddle_serve)
    target_link_libraries(heddle_serve PUBLIC heddle PRIVATE heddle_serve_objects)
    # Boost asks for its symbols to be exported, and a host program may have another version of it.
    file(CONFIGURE OUTPUT serve/exports.map CONTENT "{ global: extern \"C++\" { heddle::serve*; }; local: *; };\n")
    target_link_options(heddle_serve PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/serve/exports.map)
    set_target_properties(heddle_serve PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR})
endif()
