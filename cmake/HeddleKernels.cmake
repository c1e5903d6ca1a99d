# heddle_add_kernels(TARGET FILE.cu... [INCLUDE_DIRECTORIES DIR...] [DEFINITIONS NAME[=VALUE]...])
#
# Builds kernel files into TARGET for both backends, where Engine::load_kernel finds them by name. TARGET is a program,
# a shared library or an object library: a linker drops the unreferenced members of a static one.

cmake_policy(PUSH)
cmake_policy(VERSION 3.25)

# Writes the compiler and the flags that TARGET's C++ gets, so that heddle-embed can see a kernel file as that build will.
function(heddle_write_command target file flags)
    separate_arguments(words NATIVE_COMMAND "${CMAKE_CXX_COMPILER_ARG1} ${CMAKE_CXX_FLAGS}")
    list(PREPEND words ${CMAKE_CXX_COMPILER} -I${HEDDLE_PRELUDE}/heddle/stand_ins/cpu -I${HEDDLE_PRELUDE})
    foreach(configuration IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
        string(TOUPPER ${configuration} upper)
        separate_arguments(own NATIVE_COMMAND "${CMAKE_CXX_FLAGS_${upper}}")
        list(TRANSFORM own REPLACE ".+" "$<$<CONFIG:${configuration}>:\\0>")
        list(APPEND words ${own})
    endforeach()
    foreach(pair "-D;COMPILE_DEFINITIONS" "-I;INCLUDE_DIRECTORIES")
        list(POP_FRONT pair flag property)
        set(values "$<FILTER:$<TARGET_PROPERTY:${target},${property}>,EXCLUDE,^$>")
        list(APPEND words "$<$<BOOL:${values}>:${flag}$<JOIN:${values},\n${flag}>>")
    endforeach()
    set(dialect "$<IF:$<STREQUAL:$<TARGET_PROPERTY:${target},CXX_EXTENSIONS>,OFF>,c,gnu>")
    list(APPEND words "-std=${dialect}++$<IF:$<STREQUAL:$<TARGET_PROPERTY:${target},CXX_STANDARD>,23>,2b,20>"
         "$<JOIN:$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>,\n>" ${flags})
    list(JOIN words "\n" text)
    file(GENERATE OUTPUT ${file} CONTENT "${text}\n" CONDITION $<COMPILE_LANGUAGE:CXX> TARGET ${target})
endfunction()

function(heddle_add_kernels target)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "STATIC_LIBRARY")
        message(FATAL_ERROR "heddle_add_kernels: ${target} is a static library, whose kernels the linker would drop. "
                            "Make it an OBJECT or SHARED library, or add the kernels to the program.")
    endif()
    cmake_parse_arguments(PARSE_ARGV 1 given "" "" "INCLUDE_DIRECTORIES;DEFINITIONS")
    list(TRANSFORM given_DEFINITIONS PREPEND -D OUTPUT_VARIABLE options)
    foreach(folder IN LISTS given_INCLUDE_DIRECTORIES)
        cmake_path(ABSOLUTE_PATH folder NORMALIZE)
        list(APPEND options -I${folder})
    endforeach()
    if(HEDDLE_NVCC)
        list(JOIN HEDDLE_NVCC_ARCHITECTURES , architectures)
        list(APPEND options -- ${HEDDLE_NVCC} ${architectures} -std=c++20 --extended-lambda -lineinfo -I${HEDDLE_PRELUDE}
             $<$<BOOL:${HEDDLE_WERROR}>:-Werror=all-warnings>)
    endif()
    # Like a GPU, the CPU build neither sets errno nor traps, and fuses multiplies and adds.
    set(cpu_flags -O3 -fno-math-errno -fno-trapping-math -ffp-contract=fast -Wno-unknown-pragmas -fvisibility=hidden)
    string(MD5 call "${ARGN}")
    set(command ${CMAKE_CURRENT_BINARY_DIR}/kernels/${target}-${call}-$<CONFIG>.command)
    heddle_write_command(${target} ${command} "${cpu_flags}")
    # The file's names stay its own, so that another's may be the same. cpu_module.cuh does that for Clang.
    list(APPEND cpu_flags -fno-lto $<$<CXX_COMPILER_ID:GNU>:-fwhole-program>)
    # A division by zero goes on, and with Clang a cast saturates, as on a GPU.
    list(APPEND cpu_flags $<IF:$<CXX_COMPILER_ID:GNU>,-fno-isolate-erroneous-paths-dereference,-fno-strict-float-cast-overflow>)
    if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
        list(APPEND cpu_flags -fno-sanitize=float-cast-overflow)
    endif()
    # For GCC's casts, see heddle/detail/cpu_saturation.cuh.
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
        list(APPEND cpu_flags -DHEDDLE_SATURATE -ffixed-xmm14 -ffixed-xmm15 -ffixed-k7)
    endif()
    file(GLOB_RECURSE prelude ${HEDDLE_PRELUDE}/heddle/*)

    foreach(file IN LISTS given_UNPARSED_ARGUMENTS)
        cmake_path(ABSOLUTE_PATH file NORMALIZE)
        cmake_path(GET file STEM stem)
        string(MD5 key ${file})
        string(SUBSTRING ${key} 0 8 key)
        set(out ${CMAKE_CURRENT_BINARY_DIR}/kernels/${target}-${stem}-${key})
        add_custom_command(OUTPUT ${out}/cpu/unit.cpp
                           COMMAND heddle::embed kernels ${file} ${out} ${HEDDLE_PRELUDE} ${command} ${options}
                           DEPENDS heddle::embed ${file} ${command} ${prelude} DEPFILE ${out}/cpu/unit.d
                           COMMENT "Building kernels ${stem}.cu" COMMAND_EXPAND_LISTS VERBATIM)
        target_sources(${target} PRIVATE ${out}/cpu/unit.cpp)
        set_source_files_properties(${out}/cpu/unit.cpp TARGET_DIRECTORY ${target} PROPERTIES COMPILE_OPTIONS "${cpu_flags}"
                                    INCLUDE_DIRECTORIES ${HEDDLE_PRELUDE}/heddle/stand_ins/cpu SKIP_UNITY_BUILD_INCLUSION ON
                                    SKIP_PRECOMPILE_HEADERS ON)
    endforeach()
endfunction()

cmake_policy(POP)
