pixelcrypt_add_layer(pxc_app_common STATIC
  library_path.cpp output_file.cpp program.cpp terminal.cpp
  manual/completions.cpp manual/man_page.cpp manual/outline.cpp)
target_link_libraries(pxc_app_common PUBLIC pxc_host_crypto CLI11::CLI11)
file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(pxc_app_common PRIVATE
  PIXELCRYPT_TO_LIBRARIES="${to_libraries}" PIXELCRYPT_VERSION="${PROJECT_VERSION}")
# CLI11 is slow to optimise, and runs once.
target_compile_options(pxc_app_common PRIVATE -O1)

add_library(pxc_secret_input STATIC secret_input.cpp)
target_link_libraries(pxc_secret_input PUBLIC pxc_app_common pxc_key_file)

# For the programs that have an engine and a window.
pkg_check_modules(X11 REQUIRED IMPORTED_TARGET GLOBAL x11)
add_library(pxc_app_windows STATIC
  display_path.cpp dump.cpp glfw.cpp keys.cpp monitors.cpp screen.cpp surface.cpp swapchain.cpp vulkan_window.cpp)
target_link_libraries(pxc_app_windows PUBLIC pxc_api pxc_app_common pxc_key_file glfw PkgConfig::X11)

pkg_check_modules(SDL2 REQUIRED IMPORTED_TARGET GLOBAL sdl2)
add_library(pxc_audio_output STATIC audio_output.cpp)
target_link_libraries(pxc_audio_output PUBLIC pxc_app_common PRIVATE PkgConfig::SDL2)

add_library(pxc_clock_hold STATIC clock_hold.cpp)
target_link_libraries(pxc_clock_hold PUBLIC pxc_api pxc_app_common)

add_library(pxc_key_input STATIC key_input.cpp)
target_link_libraries(pxc_key_input PRIVATE pxc_age_host pxc_app_windows pxc_secret_input)
