file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(heddle_bench OBJECT ${sources})
target_include_directories(heddle_bench PUBLIC .)
target_link_libraries(heddle_bench PUBLIC heddle::overlay OpenMP::OpenMP_CXX PRIVATE heddle_samples heddle::serve Boost::headers ${HEDDLE_TURBOJPEG} ${HEDDLE_WEBP} fmt::fmt nlohmann_json::nlohmann_json)
# The baseline gets the same compiler settings as the kernel that it is held against.
set_source_files_properties(simd_particles.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math;-ffp-contract=fast")
heddle_unite(heddle_bench)
set_source_files_properties(viewer.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
heddle_add_kernels(heddle_bench bench.cu)
