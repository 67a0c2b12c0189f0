# Unoptimised and with debug information, so that gdb can step through a kernel.
get_target_property(options slender_emulator KERNEL_OPTIONS)
function(add_lesson_check name folder)
  add_executable(${name} check.cpp)
  target_include_directories(${name} PRIVATE ${folder})
  target_compile_options(${name} PRIVATE ${options} -O0 -g)
  target_link_libraries(${name} PRIVATE slender_test_array slender_engine_emulated)
endfunction()

add_lesson_check(lesson-check exercises)
add_lesson_check(lesson-check-solved solutions)
