# Independent implementations, against which the tests and the benchmark check every result.
pkg_check_modules(REFERENCE_CODECS REQUIRED IMPORTED_TARGET libpng libturbojpeg)

file(READ data/coffee.jpg photograph HEX)
string(REGEX REPLACE "(..)" "0x\\1," photograph ${photograph})
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/coffee.bytes CONTENT ${photograph})

pixelcrypt_add_layer(pxc_oracles STATIC png_reference.cpp reference.cpp surface.cpp welch.cpp)
target_include_directories(pxc_oracles SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(pxc_oracles PUBLIC pxc_frames OpenSSL::Crypto PRIVATE PkgConfig::REFERENCE_CODECS)

add_library(pxc_video_oracles STATIC cenc_mp4.cpp h264_reference.cpp protected_clip.cpp sealed_clip.cpp)
target_link_libraries(pxc_video_oracles PUBLIC pxc_api pxc_media pxc_oracles)
