find_package(benchmark REQUIRED)

# The float64 references that verify each kernel are the tests'.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_program(slender-bench slender_engine ${sources} ../tests/support/array.cpp
            ../tests/support/float64_rank.cpp)
target_link_libraries(slender-bench PRIVATE benchmark::benchmark)
set_target_properties(slender-bench PROPERTIES UNITY_BUILD ON)

if(SLENDER_CUDA)
  target_sources(slender-bench PRIVATE peers/cusolver.cpp)
endif()

if(TARGET slender_cudnn)
  target_sources(slender-bench PRIVATE peers/cudnn.cpp)
  target_link_libraries(slender-bench PRIVATE slender_cudnn)
endif()

if(SLENDER_TESTS)
  # Runs the verification of one benchmark of each kind; no test judges a time.
  add_test(NAME bench/verify COMMAND slender-bench --verify-only 
           "--benchmark_filter=conv/14x|erank/128x64|synthetic")
  set_tests_properties(bench/verify PROPERTIES LABELS program ENVIRONMENT OMP_WAIT_POLICY=passive)
endif()
