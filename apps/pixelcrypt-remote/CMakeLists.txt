pkg_check_modules(XLIB REQUIRED IMPORTED_TARGET x11 xdamage xext xfixes xrandr xtst)

pixelcrypt_add_layer(pxc_link STATIC
  link/link.cpp link/records.cpp link/socket.cpp link/tls.cpp)
target_link_libraries(pxc_link PUBLIC pxc_host_crypto OpenSSL::SSL)

pixelcrypt_add_layer(pxc_cursor_blend STATIC viewer/cursor_blend.cpp)
target_link_libraries(pxc_cursor_blend PUBLIC pxc_api)
pixelcrypt_add_shaders(pxc_cursor_blend desktop cursor_blend)

add_executable(pixelcrypt-remote
  main.cpp serve.cpp signals.cpp view.cpp server/clipboard.cpp server/display.cpp server/handshake_queue.cpp
  server/injector.cpp server/input_watchdog.cpp server/keymap.cpp server/resizer.cpp server/screen.cpp server/viewer.cpp
  viewer/connection.cpp viewer/keyboard.cpp viewer/keyboard_grab.cpp viewer/painter.cpp viewer/sharing.cpp
  viewer/window.cpp)
target_link_libraries(pixelcrypt-remote PRIVATE pxc_app_windows pxc_cursor_blend pxc_link PkgConfig::XLIB)
