# Some files of the test kit are compressed.
find_package(ZLIB REQUIRED)

add_test_program(engine_test.cpp format_test.cpp keys_test.cpp kit_test.cpp payload_test.cpp scan_test.cpp)
target_link_libraries(age-tests PRIVATE pxc_age_harness pxc_age_host PkgConfig::SODIUM ZLIB::ZLIB)

add_suites(format keys kit payload ON cpu)
add_suites(engine engine:interop kit:engine scan ON cpu vk cuda)
add_suites(engine:refusal ON gl)
