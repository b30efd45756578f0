add_library(pxc_app_common STATIC
  common/manual/completions.cpp common/manual/man_page.cpp common/manual/outline.cpp
  common/output_file.cpp common/program.cpp common/terminal.cpp)
target_link_libraries(pxc_app_common PUBLIC pxc_core CLI11::CLI11)
target_compile_definitions(pxc_app_common PRIVATE PIXELCRYPT_VERSION="${PROJECT_VERSION}")

add_library(pxc_app_keys STATIC common/keys.cpp)
target_link_libraries(pxc_app_keys PUBLIC pxc_api pxc_app_common pxc_key_file)

pkg_check_modules(X11 REQUIRED IMPORTED_TARGET GLOBAL x11)
add_library(pxc_app_windows STATIC common/dump.cpp common/glfw.cpp common/swapchain.cpp common/vulkan_window.cpp)
target_link_libraries(pxc_app_windows PUBLIC pxc_api pxc_app_common glfw PkgConfig::X11)
target_sources(pxc_app_windows PRIVATE common/display_path.cpp common/monitors.cpp common/permission.cpp)

add_subdirectory(pixelcrypt)
add_subdirectory(pixelcrypt-remote)
add_subdirectory(pixelcrypt-vault)
if(PIXELCRYPT_SHIELD)
  add_subdirectory(pixelcrypt-shield)
endif()
