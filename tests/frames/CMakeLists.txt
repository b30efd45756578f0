pkg_check_modules(NSS REQUIRED IMPORTED_TARGET nss)

add_test_program(
  hpke_test.cpp nss_test.cpp receiver_test.cpp sframe_test.cpp desktop/budget_test.cpp desktop/coding_test.cpp desktop/cursor_test.cpp
  desktop/nonsense_test.cpp desktop/order_test.cpp desktop/parser_test.cpp desktop/sender_test.cpp
  desktop/small_update_test.cpp)
target_link_libraries(frames-tests PRIVATE pxc_cursor_blend pxc_fuzz_harnesses PkgConfig::NSS)

add_suites(receiver sframe ON cpu vk cuda)
add_suites(hpke nss ON cpu vk cuda)
add_suites(desktop/parser desktop/sender ON cpu)
add_suites(desktop/budget desktop/coding desktop/cursor desktop/nonsense desktop/order desktop/small_update nss:order ON vk)
add_suites(desktop/coding:largest ON vk SLOW)
add_suites(desktop/coding desktop/cursor desktop/small_update hpke ON vk AS capped ENV PIXELCRYPT_VK_LIMITS=minimum SLOW)
