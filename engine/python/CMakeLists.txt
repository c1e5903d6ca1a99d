# The Python module. In a build it is importable from build/python. A wheel holds the component `python`.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 CONFIG REQUIRED)
find_path(HEDDLE_DLPACK_INCLUDE dlpack/dlpack.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
Python_add_library(heddle_python MODULE WITH_SOABI ${sources})
set_target_properties(heddle_python PROPERTIES OUTPUT_NAME _heddle LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python/heddle
                      UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 INSTALL_RPATH "$ORIGIN/lib;$ORIGIN/lib/heddle")
target_include_directories(heddle_python SYSTEM PRIVATE ${HEDDLE_DLPACK_INCLUDE})
target_link_libraries(heddle_python PRIVATE heddle::overlay heddle::serve pybind11::headers)
target_link_options(heddle_python PRIVATE LINKER:--exclude-libs,ALL LINKER:--disable-new-dtags)
heddle_add_kernels(heddle_python arrays.cu)

file(GLOB files CONFIGURE_DEPENDS heddle/*.py heddle/*.pyi heddle/py.typed)
foreach(file IN LISTS files)
    cmake_path(GET file FILENAME name)
    configure_file(${file} ${PROJECT_BINARY_DIR}/python/heddle/${name} COPYONLY)
endforeach()
