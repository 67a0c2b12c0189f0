find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_program(slender-bench slender_engine ${sources})
target_link_libraries(slender-bench PRIVATE slender_test_array benchmark::benchmark)
set_target_properties(slender-bench PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

set_source_files_properties(ceilings.cpp PROPERTIES COMPILE_OPTIONS -O3)

if(SLENDER_CUDA)
  target_sources(slender-bench PRIVATE peers/cusolver.cpp ladders/conv.cu ladders/sum.cu
                                       ladders/timings.cpp)
endif()

if(TARGET slender_cudnn)
  target_sources(slender-bench PRIVATE peers/cudnn.cpp)
  target_link_libraries(slender-bench PRIVATE slender_cudnn)
endif()

if(SLENDER_EMULATOR)
  add_subdirectory(ladders)
endif()

if(SLENDER_TESTS)
  # Runs the verification of one benchmark of each kind; no test judges a time.
  add_test(NAME bench/verify COMMAND slender-bench --verify-only 
           "--benchmark_filter=conv/14x|block/14x|/128x(10|64|256|28x28x64)/|adamw/2|synthetic|ceiling/fp")
  set_tests_properties(bench/verify PROPERTIES LABELS program ENVIRONMENT OMP_WAIT_POLICY=passive)
endif()
