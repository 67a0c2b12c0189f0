find_package(CLI11 REQUIRED)
find_package(Boost REQUIRED CONFIG)

# Nothing here is hot, and -O3 would double the time to build it. Joining files halves it again,
# since most of it goes to the same few headers.
function(add_models_library name)
  add_library(${name} ${ARGN})
  target_compile_options(${name} PRIVATE -O1)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS nets/*.cpp training/*.cpp)
add_models_library(slender_models STATIC ${sources})
target_link_libraries(slender_models PUBLIC slender_data)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS experiments/*.cpp)
add_models_library(slender_experiments STATIC ${sources})
target_link_libraries(slender_experiments PUBLIC slender_models PRIVATE Boost::headers)

# What all the binaries share.
add_models_library(slender_cli STATIC apps/common.cpp apps/experiment_app.cpp apps/flags.cpp
                   apps/progress.cpp apps/train_flags.cpp apps/train_request.cpp)
target_link_libraries(slender_cli PUBLIC slender_experiments CLI11::CLI11)
target_compile_definitions(slender_cli PUBLIC SLENDER_VERSION="${PROJECT_VERSION}")

add_models_library(slender_commands OBJECT apps/apply.cpp apps/demo.cpp apps/dim.cpp apps/doctor.cpp
                   apps/fetch.cpp apps/profile.cpp apps/report.cpp apps/run_input.cpp
                   apps/slender.cpp apps/train.cpp apps/training_run.cpp)
target_link_libraries(slender_commands PUBLIC slender_cli)

# The engine must come last: the libraries above leave it to each binary to choose one.
function(add_program name engine)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE slender_cli slender_experiments slender_models slender_data
                                        ${engine})
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
endfunction()

add_program(slender slender_engine $<TARGET_OBJECTS:slender_commands>)
install(TARGETS slender)
foreach(name mlp cnn ablation bottleneck id-mnist id-pretrained)
  string(REPLACE "-" "_" file ${name})
  add_program(exp-${name} slender_engine apps/exp_${file}.cpp)
  install(TARGETS exp-${name})
endforeach()
if(SLENDER_EMULATOR)
  add_program(slender-emulated slender_engine_emulated $<TARGET_OBJECTS:slender_commands>)
  install(TARGETS slender-emulated)
endif()
