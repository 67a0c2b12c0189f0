find_package(ZLIB REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)

find_library(CSV_LIBRARY csv REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)

file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp)
if(SLENDER_MINIMAL)
  list(REMOVE_ITEM sources archive.cpp download.cpp image_codecs.cpp)
else()
  list(REMOVE_ITEM sources minimal.cpp)
  find_package(CURL REQUIRED)
  find_package(LibArchive REQUIRED)
  find_package(PNG REQUIRED)
  find_library(TURBOJPEG_LIBRARY turbojpeg REQUIRED)
  set(large_libraries CURL::libcurl LibArchive::LibArchive PNG::PNG ${TURBOJPEG_LIBRARY})
endif()

add_library(slender_data STATIC ${sources})
target_link_libraries(slender_data PUBLIC slender_headers OpenSSL::Crypto
                                   PRIVATE ZLIB::ZLIB ${CSV_LIBRARY} ${large_libraries})
target_include_directories(slender_data SYSTEM PRIVATE ${CSV_INCLUDE_DIR})
target_compile_options(slender_data PRIVATE -O2)
set_target_properties(slender_data PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
