# What each target feeds its input to. The seeded tests use these too.
add_library(pxc_fuzz_harnesses STATIC
  manifest_harness.cpp message_harness.cpp parser_harness.cpp request_harness.cpp store_harness.cpp)
target_link_libraries(pxc_fuzz_harnesses PUBLIC pxc_link pxc_media pxc_test_headers pxc_vault_daemon)

add_library(pxc_age_harness STATIC age_harness.cpp)
target_link_libraries(pxc_age_harness PUBLIC pxc_age pxc_test_headers)

# Only the fuzz preset has libFuzzer.
if(PIXELCRYPT_SANITIZERS MATCHES fuzzer)
  foreach(name age key_files manifests messages parsers requests store)
    string(REPLACE _ - target fuzz-${name})
    add_executable(${target} ${name}.cpp)
    target_link_libraries(${target} PRIVATE pxc_age_harness pxc_fuzz_harnesses)
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
