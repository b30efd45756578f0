# It sets up its vault and its nginx with the tests' fixtures, so it lies beside them.
add_executable(bench-handshakes handshakes.cpp)
target_link_libraries(bench-handshakes PRIVATE pxc_test_servers)
target_compile_options(bench-handshakes PRIVATE -O1)
set_target_properties(bench-handshakes PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
