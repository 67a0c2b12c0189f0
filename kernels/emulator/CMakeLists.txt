# The CUDA back end once more, compiled as plain C++ against the stand-in headers.
find_package(Boost REQUIRED CONFIG COMPONENTS context)

set_source_files_properties(${cuda_sources} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS "-xc++")
add_library(slender_emulator STATIC ${cuda_sources} cublas.cpp cusolver.cpp fiber.cpp
            instructions.cpp memory.cpp runtime.cpp scheduler.cpp settings.cpp stream.cpp)
target_include_directories(slender_emulator PUBLIC include)
target_link_libraries(slender_emulator PUBLIC slender_cpu PRIVATE slender_eigen Boost::context)

# Kernels read memory as whichever type suits them, and unroll with nvcc's pragma.
target_compile_options(slender_emulator PUBLIC -fno-strict-aliasing -Wno-unknown-pragmas)
