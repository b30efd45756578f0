add_library(pxc_core STATIC
  aes_schedule.cpp backend.cpp block_stream.cpp bytes.cpp cipher.cpp compute_backend.cpp cpu_backend.cpp
  desktop.cpp file.cpp host_agreement.cpp host_crypto.cpp host_keys.cpp parallel.cpp picture.cpp plan.cpp relay.cpp
  runner.cpp secret.cpp self_test.cpp streaming_copy.cpp vault_engine.cpp)
target_link_libraries(pxc_core PUBLIC fmt::fmt Threads::Threads PRIVATE OpenSSL::Crypto)

# Only the programs read key files, so the libraries need neither libsodium nor RapidJSON.
if(PIXELCRYPT_APPS)
  pkg_check_modules(KEY_FILE_LIBRARIES REQUIRED IMPORTED_TARGET libsodium RapidJSON)
  add_library(pxc_key_file STATIC key_encoding.cpp key_file.cpp key_json.cpp secret_file.cpp)
  target_link_libraries(pxc_key_file PUBLIC pxc_core PRIVATE PkgConfig::KEY_FILE_LIBRARIES)
endif()
