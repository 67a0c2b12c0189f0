# A folder of its own, because a source file has one language to a folder.
add_executable(slender-ladders counts.cpp)
add_emulated_kernels(slender-ladders conv.cu sum.cu)
target_link_libraries(slender-ladders PRIVATE slender_test_array slender_engine_emulated)
if(SLENDER_TESTS)
  add_test(NAME bench/ladders COMMAND slender-ladders)
  set_tests_properties(bench/ladders PROPERTIES LABELS emulated)
endif()
