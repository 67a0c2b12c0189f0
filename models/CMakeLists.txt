find_package(Boost REQUIRED CONFIG)

# Nothing here is hot, and -O3 would double the time to build it. The demo spends its time in the
# engine, and does not even gain from -O1.
function(add_models_library name kind)
  add_library(${name} ${kind} ${ARGN})
  target_compile_options(${name} PRIVATE $<IF:$<BOOL:${SLENDER_DEMO}>,-O0,-O1>)
  target_compile_definitions(${name} PRIVATE SLENDER_VERSION="${PROJECT_VERSION}")
  precompile_headers(${name} <nlohmann/json.hpp>)
endfunction()

# All below papers/. It is compiled once, and each binary chooses the engine that comes after it.
file(GLOB sources CONFIGURE_DEPENDS nets/*.cpp training/*.cpp analysis/*.cpp spec/*.cpp run/*.cpp
     grid/*.cpp report/*.cpp)
if(SLENDER_BINDING AND NOT SLENDER_PROGRAMS)
  list(FILTER sources EXCLUDE REGEX "/report/[^/]*$") # Python draws its own figures
elseif(SLENDER_DEMO)
  list(FILTER sources EXCLUDE REGEX "/(grid|report)/[^/]*$")
endif()
add_models_library(slender_runs STATIC ${sources})
target_link_libraries(slender_runs PUBLIC slender_data PRIVATE $<BUILD_INTERFACE:Boost::headers>)

add_library(slender_models INTERFACE)
target_link_libraries(slender_models INTERFACE slender_runs slender_data slender_engine)
add_library(slender::models ALIAS slender_models)

if(SLENDER_BINDING)
  add_subdirectory(python)
endif()
if(NOT SLENDER_PROGRAMS)
  return()
endif()
find_package(CLI11 REQUIRED)

if(SLENDER_DEMO)
  add_models_library(slender_demo OBJECT apps/demo.cpp apps/demo_main.cpp apps/program.cpp)
  target_link_libraries(slender_demo PUBLIC slender_models CLI11::CLI11)
  add_executable(slender-demo)
  target_link_libraries(slender-demo PRIVATE slender_demo)
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS papers/*.cpp)
add_models_library(slender_papers STATIC ${sources})
target_link_libraries(slender_papers PUBLIC slender_runs)

# What all the binaries share.
add_models_library(slender_cli STATIC apps/experiment_app.cpp apps/program.cpp
                   apps/shipped_experiments.cpp)
target_link_libraries(slender_cli PUBLIC slender_papers CLI11::CLI11)
target_compile_definitions(slender_cli INTERFACE SLENDER_VERSION="${PROJECT_VERSION}")

add_models_library(slender_commands OBJECT apps/apply.cpp apps/demo.cpp apps/dim.cpp apps/doctor.cpp
                   apps/fetch.cpp apps/profile.cpp apps/report.cpp apps/slender.cpp apps/train.cpp)
target_link_libraries(slender_commands PUBLIC slender_cli)
precompile_headers(slender_commands <CLI/CLI.hpp>)

function(add_program name engine)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE slender_cli slender_papers slender_runs slender_data ${engine})
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
endfunction()

function(add_experiment name engine experiment)
  add_program(${name} ${engine} ${PROJECT_SOURCE_DIR}/models/apps/experiment_main.cpp)
  target_compile_definitions(${name} PRIVATE SLENDER_EXPERIMENT="${experiment}")
endfunction()

add_program(slender slender_engine $<TARGET_OBJECTS:slender_commands>)
install(TARGETS slender)
foreach(name mlp cnn ablation bottleneck vit rank id-mnist id-pretrained papers)
  add_experiment(exp-${name} slender_engine exp-${name})
  install(TARGETS exp-${name})
endforeach()
if(SLENDER_EMULATOR)
  add_program(slender-emulated slender_engine_emulated $<TARGET_OBJECTS:slender_commands>)
  install(TARGETS slender-emulated)
endif()
