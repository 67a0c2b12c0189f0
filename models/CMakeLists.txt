find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS nets/*.cpp training/*.cpp)
add_library(slender_models STATIC ${sources})
target_link_libraries(slender_models PUBLIC slender_data)

# What all the binaries share. Nothing here is hot, and -O3 would double the time to build it.
add_library(slender_cli STATIC apps/common.cpp apps/flags.cpp apps/progress.cpp)
target_link_libraries(slender_cli PUBLIC slender_models CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(slender_cli PUBLIC SLENDER_VERSION="${PROJECT_VERSION}")
target_compile_options(slender_cli PUBLIC -O1)

add_library(slender_apps OBJECT apps/demo.cpp apps/doctor.cpp apps/fetch.cpp apps/slender.cpp apps/train.cpp
            apps/training_run.cpp)
target_link_libraries(slender_apps PUBLIC slender_cli)

add_executable(slender)
target_link_libraries(slender PRIVATE slender_apps slender_cli slender_models slender_data slender_engine)

if(SLENDER_EMULATOR)
  add_executable(slender-emulated)
  target_link_libraries(slender-emulated PRIVATE slender_apps slender_cli slender_models slender_data slender_engine_emulated)
endif()
