include(GoogleTest)

add_library(heddle_test_support STATIC support/gltf_file.cpp)
target_include_directories(heddle_test_support PUBLIC .)
target_link_libraries(heddle_test_support PUBLIC heddle_headers GTest::gtest_main nlohmann_json::nlohmann_json)

# inner/ tests layers that the library hides, api/ the library as a user links it, and program/ the heddle program.
foreach(suite inner api)
    file(GLOB sources CONFIGURE_DEPENDS ${suite}/*.cpp)
    add_executable(${suite}-tests ${sources})
    target_compile_options(${suite}-tests PRIVATE -O0 -Wno-conversion -Wno-sign-conversion)
    target_link_libraries(${suite}-tests PRIVATE heddle_test_support)
    gtest_discover_tests(${suite}-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)
endforeach()
target_compile_definitions(inner-tests PRIVATE HEDDLE_ROOT="${PROJECT_SOURCE_DIR}")
target_link_libraries(inner-tests PRIVATE heddle_objects)
if(HEDDLE_NVCC)
    target_compile_definitions(inner-tests PRIVATE HEDDLE_HAS_NVRTC)
endif()
target_link_libraries(api-tests PRIVATE heddle::overlay heddle_samples heddle_glad glm::glm EGL)
heddle_add_kernels(api-tests api/test_kernels.cu api/particle_kernels.cu)

# What has threads of its own, alone, for the thread sanitizer.
add_executable(reload-tests EXCLUDE_FROM_ALL api/live_kernels_test.cpp)
target_compile_options(reload-tests PRIVATE -O0 -w)
target_link_libraries(reload-tests PRIVATE heddle_test_support heddle)

add_library(heddle_fuzz OBJECT EXCLUDE_FROM_ALL fuzz/fuzz.cpp)
target_link_libraries(heddle_fuzz PUBLIC heddle_test_support heddle_objects)
if(HEDDLE_SANITIZE MATCHES fuzzer)
    add_executable(fuzz support/gltf_file.cpp)
    target_link_libraries(fuzz PRIVATE heddle_fuzz heddle_objects -fsanitize=fuzzer)
endif()

file(GLOB scripts CONFIGURE_DEPENDS program/test_*.py)
foreach(script IN LISTS scripts)
    cmake_path(GET script STEM name)
    add_test(NAME program.${name} COMMAND ${HEDDLE_PYTHON} -B ${script})
    set_tests_properties(program.${name} PROPERTIES ENVIRONMENT HEDDLE_PROGRAM=$<TARGET_FILE:heddle_program> SKIP_RETURN_CODE 77 TIMEOUT 1200)
endforeach()
# Each of these fills the machine, and OpenMP crawls on one that is shared.
set_tests_properties(program.test_commands program.test_corpus PROPERTIES RUN_SERIAL ON)
