add_test_program(
  c_boundary_test.cpp key_file_test.cpp key_scan_test.cpp page_cache_test.cpp)
target_link_libraries(base-tests PRIVATE pxc_test_vault pxc_test_video)

add_suites(c_boundary key_file key_scan page_cache page_cache:direct-reads ON cpu)
add_suites(page_cache:key-forms ON vk)
