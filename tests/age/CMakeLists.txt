# Some files of the test kit are compressed.
find_package(ZLIB REQUIRED)

add_test_program(format_test.cpp keys_test.cpp kit_test.cpp payload_test.cpp)
target_link_libraries(age-tests PRIVATE pxc_age_harness pxc_age_host ZLIB::ZLIB)

add_suites(format keys kit payload ON cpu)
