find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nanoflann REQUIRED)
find_package(nlohmann_json REQUIRED)

set(ops adamw attention band_penalty batchnorm conv copy cross_entropy dense dropout elementwise
        embedding erank gather gram head layernorm matmul neighbours one_hot pooling random reduce
        sgd softmax tally)
# Those that gain from wide vectors. A portable build has them once for each width.
set(vectorised_ops adamw attention batchnorm conv copy dropout elementwise erank gather gram
                   layernorm matmul neighbours pooling random reduce sgd softmax)

# In an op's folder, .cpp files are the CPU's and .cu files are CUDA's.
set(cpu_sources runtime/cores.cpp runtime/cpu.cpp runtime/pool.cpp runtime/team.cpp
                runtime/vectors.cpp)
set(cuda_sources runtime/cuda.cpp runtime/architecture.cu)
foreach(op IN LISTS ops)
  file(GLOB found CONFIGURE_DEPENDS ${op}/*.cpp)
  list(APPEND cpu_sources ${found})
  file(GLOB found CONFIGURE_DEPENDS ${op}/*.cu)
  list(APPEND cuda_sources ${found})
endforeach()

add_library(slender_headers INTERFACE)
target_include_directories(slender_headers INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/slender>)
target_compile_features(slender_headers INTERFACE cxx_std_20)
target_link_libraries(slender_headers INTERFACE fmt::fmt nlohmann_json::nlohmann_json)

# Threads are ours to hand out. GCC sees uninitialised values in Eigen's AVX-512 code where the
# intrinsics mean "any".
add_library(slender_eigen INTERFACE)
target_link_libraries(slender_eigen INTERFACE Eigen3::Eigen)
target_compile_definitions(slender_eigen INTERFACE EIGEN_DONT_PARALLELIZE)
target_compile_options(slender_eigen INTERFACE
                       "$<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized;-Wno-maybe-uninitialized>")
if(SLENDER_SANITIZE)
  # Eigen's expressions are countless temporaries, and this check would keep each one in memory.
  target_compile_options(slender_eigen INTERFACE -fno-sanitize-address-use-after-scope)
endif()

function(add_cpu_library name kind)
  add_library(${name} ${kind} ${ARGN})
  target_link_libraries(${name} PUBLIC slender_headers
                        PRIVATE $<BUILD_INTERFACE:slender_eigen>
                                $<BUILD_INTERFACE:nanoflann::nanoflann> Threads::Threads)
  # Reads `#pragma omp simd`, and needs no OpenMP library.
  target_compile_options(${name} PRIVATE -fopenmp-simd)
endfunction()

if(SLENDER_MARCH STREQUAL "portable" AND on_x86)
  include(portable.cmake)
  list(JOIN vectorised_ops "|" any_op)
  set(vectorised ${cpu_sources})
  list(FILTER vectorised INCLUDE REGEX "/(${any_op})/[^/]*$|^runtime/vectors")
  list(FILTER vectorised EXCLUDE REGEX "/(kd_tree|eigen)\\.cpp$") # slow to compile, and gain little
  list(REMOVE_ITEM cpu_sources ${vectorised})
  add_cpu_library(slender_cpu STATIC ${cpu_sources})
  add_for_each_width(slender_cpu ${vectorised})
else()
  add_cpu_library(slender_cpu STATIC ${cpu_sources})
endif()

if(SLENDER_CUDA)
  add_library(slender_cuda STATIC ${cuda_sources} runtime/late_libraries.cpp)
  # Naming the two libraries puts their folder in the run path, where late_libraries.cpp finds them.
  target_link_libraries(slender_cuda PUBLIC slender_cpu CUDA::cudart_static CUDA::cublas
                                            CUDA::cusolver ${CMAKE_DL_LIBS})
  target_link_options(slender_cuda INTERFACE $<HOST_LINK:LINKER:--as-needed>)
  set_target_properties(slender_cuda PROPERTIES UNITY_BUILD OFF)
endif()

if(SLENDER_EMULATOR)
  list(TRANSFORM cuda_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ REGEX "^runtime")
  add_subdirectory(emulator)
endif()
