pkg_check_modules(REFERENCE_CODECS REQUIRED IMPORTED_TARGET libpng libturbojpeg)

file(READ data/coffee.jpg photograph HEX)
string(REGEX REPLACE "(..)" "0x\\1," photograph ${photograph})
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/bench/coffee.bytes CONTENT ${photograph})

add_library(pxc_reference STATIC png_reference.cpp reference.cpp surface.cpp)
target_include_directories(pxc_reference SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(pxc_reference PUBLIC pxc_frames OpenSSL::Crypto PRIVATE PkgConfig::REFERENCE_CODECS)

add_library(pxc_h264_reference STATIC h264_reference.cpp protected_clip.cpp)
target_link_libraries(pxc_h264_reference PUBLIC pxc_api pxc_media pxc_reference)

add_library(pxc_statistics STATIC statistics.cpp)

add_executable(pixelcrypt-bench
  call_shapes.cpp child.cpp ciphers.cpp desktop.cpp frames.cpp leakage.cpp leakage_trials.cpp limits.cpp main.cpp
  paper_tables.cpp plain_aes.cpp run.cpp selection.cpp sizes.cpp video.cpp workload.cpp)
target_link_libraries(pixelcrypt-bench PRIVATE pxc_app_common pxc_h264_reference pxc_statistics nlohmann_json::nlohmann_json)
if(PIXELCRYPT_SHIELD)
  add_subdirectory(shield)
endif()
add_subdirectory(vault)
add_subdirectory(vulkan)
