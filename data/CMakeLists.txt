file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp)
if(SLENDER_MINIMAL)
  list(REMOVE_ITEM sources files/archive.cpp sets/download.cpp images/read_image.cpp
                           images/jpeg.cpp images/png.cpp)
else()
  list(REMOVE_ITEM sources minimal.cpp)
  set(large_libraries CURL::libcurl LibArchive::LibArchive PNG::PNG JPEG::JPEG slender_found::exif)
endif()

add_library(slender_data STATIC ${sources})
target_link_libraries(slender_data PUBLIC slender_headers OpenSSL::Crypto
                                   PRIVATE ZLIB::ZLIB slender_found::csv slender_found::utf8proc
                                           ${large_libraries})
target_compile_options(slender_data PRIVATE $<IF:$<BOOL:${SLENDER_DEMO}>,-O0,-O2> -ftree-vectorize)
precompile_headers(slender_data <nlohmann/json.hpp>)

# fmt 8 does not compile if a file formats a string and only then includes fmt/format.h, which can
# happen when files are joined.
find_package(fmt REQUIRED)
if(fmt_VERSION VERSION_LESS 9)
  target_compile_options(slender_data PUBLIC "SHELL:-include fmt/format.h")
endif()
