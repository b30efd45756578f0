# The thin-client library and the remote desktop.

pkg_check_modules(DESKTOP_PEERS REQUIRED IMPORTED_TARGET nss)

add_library(seed-spy MODULE desktop/seed_spy.c)
set_target_properties(seed-spy PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} C_VISIBILITY_PRESET default)

add_executable(desktop-tests
  desktop/access_test.cpp desktop/coding_test.cpp desktop/cursor_test.cpp desktop/hpke_test.cpp desktop/install_test.cpp desktop/message_drills.cpp
  desktop/nonsense_test.cpp desktop/nss_test.cpp desktop/order_test.cpp desktop/parser_test.cpp desktop/remote.cpp
  desktop/scan_test.cpp desktop/sender_test.cpp desktop/thin_client.cpp desktop/traffic_test.cpp desktop/viewer_test.cpp)
target_link_libraries(desktop-tests PRIVATE pxc_cursor_blend pxc_link pxc_media pxc_sandbox PkgConfig::DESKTOP_PEERS)
add_dependencies(desktop-tests pixelcrypt-remote seed-spy)

add_suite(desktop-tests hpke,hpke-nss cpu vk)
add_suite(desktop-tests desktop-sender,desktop-parsers cpu)
foreach(suite desktop-codings desktop-largest desktop-order,desktop-nonsense desktop-bench install
    remote-viewer remote-access remote-strangers remote-traffic remote-scan remote-scan-software)
  add_suite(desktop-tests ${suite} vk)
endforeach()
add_suite(desktop-tests desktop-codings,hpke+capped vk)
set_property(TEST desktop-codings,hpke+capped.vk APPEND PROPERTY ENVIRONMENT PIXELCRYPT_VK_LIMITS=minimum)
