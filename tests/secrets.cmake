# Key files, core dumps, output files and the test harness.

target_link_libraries(pxc_test_support PUBLIC pxc_key_file)
target_link_libraries(host-player PRIVATE pxc_key_file)
target_link_libraries(texture-holder PRIVATE pxc_key_file)

add_executable(harness-subject harness_subject/cases.cpp)
target_link_libraries(harness-subject PRIVATE pxc_test_support)

add_executable(secret-tests
  secrets/core_dump_test.cpp secrets/descriptor_test.cpp secrets/harness_test.cpp secrets/key_form_test.cpp
  secrets/key_scan_test.cpp secrets/page_cache_test.cpp)
target_link_libraries(secret-tests PRIVATE pxc_running_vault)
add_dependencies(secret-tests gl-texture harness-subject pixelcrypt-bench pixelcrypt-program pixelcrypt-remote)

foreach(suite core-dumps direct-reads harness key-file-scan page-cache)
  add_suite(secret-tests ${suite} cpu)
endforeach()
foreach(suite descriptors key-forms)
  add_suite(secret-tests ${suite} vk)
endforeach()
