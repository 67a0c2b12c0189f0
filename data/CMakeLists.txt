find_package(ZLIB REQUIRED)

# Libraries above the engine leave it to each binary to link one: the real or the emulated.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(slender_data STATIC ${sources})
target_link_libraries(slender_data PUBLIC slender_headers PRIVATE ZLIB::ZLIB)
