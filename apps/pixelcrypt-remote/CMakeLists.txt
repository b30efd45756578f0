pkg_check_modules(XLIB REQUIRED IMPORTED_TARGET x11 xdamage xext xfixes xtst)

add_library(pxc_link STATIC link/link.cpp link/records.cpp link/socket.cpp link/tls.cpp)
target_link_libraries(pxc_link PUBLIC pxc_core OpenSSL::SSL)

add_library(pxc_cursor_blend STATIC viewer/cursor_blend.cpp)
target_link_libraries(pxc_cursor_blend PUBLIC pxc_api)
pixelcrypt_add_shaders(pxc_cursor_blend cursor_blend)

add_executable(pixelcrypt-remote
  main.cpp serve.cpp signals.cpp view.cpp
  server/display.cpp server/doorway.cpp server/guardian.cpp server/injector.cpp server/keymap.cpp server/screen.cpp
  server/viewer.cpp
  viewer/connection.cpp viewer/keyboard.cpp viewer/painter.cpp viewer/window.cpp)
target_link_libraries(pixelcrypt-remote PRIVATE pxc_app_keys pxc_app_windows pxc_cursor_blend pxc_link PkgConfig::XLIB)
