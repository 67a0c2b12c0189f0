find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS nets/*.cpp training/*.cpp)
add_library(slender_models STATIC ${sources})
target_link_libraries(slender_models PUBLIC slender_data)

add_library(slender_apps OBJECT apps/common.cpp apps/demo.cpp apps/doctor.cpp apps/flags.cpp
            apps/progress.cpp apps/slender.cpp apps/train.cpp apps/training_run.cpp)
target_link_libraries(slender_apps PUBLIC slender_models
                                   PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(slender_apps PRIVATE SLENDER_VERSION="${PROJECT_VERSION}")
target_compile_options(slender_apps PRIVATE -O1) # nothing here is hot, and -O3 doubles the build

add_executable(slender)
target_link_libraries(slender PRIVATE slender_apps slender_models slender_data slender_engine)

if(SLENDER_EMULATOR)
  add_executable(slender-emulated)
  target_link_libraries(slender-emulated PRIVATE slender_apps slender_models slender_data slender_engine_emulated)
endif()
