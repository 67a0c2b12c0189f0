find_package(ZLIB REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)

# Libraries above the engine leave it to each binary to link one: the real or the emulated.
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp)
if(SLENDER_MINIMAL)
  list(REMOVE_ITEM sources archive.cpp download.cpp)
else()
  list(REMOVE_ITEM sources minimal.cpp)
  find_package(CURL REQUIRED)
  find_package(LibArchive REQUIRED)
  set(large_libraries CURL::libcurl LibArchive::LibArchive)
endif()

add_library(slender_data STATIC ${sources})
target_link_libraries(slender_data PUBLIC slender_headers OpenSSL::Crypto
                                   PRIVATE ZLIB::ZLIB ${large_libraries})
