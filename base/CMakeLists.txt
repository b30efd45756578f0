# The vault's client links this, so it needs no OpenSSL.
pixelcrypt_add_layer(pxc_base STATIC
  bytes.cpp c_boundary.cpp file.cpp parallel.cpp parallel_output.cpp secret.cpp streaming_copy.cpp tmpfs_mapping.cpp)
target_link_libraries(pxc_base PUBLIC fmt::fmt Threads::Threads)

add_library(pxc_host_crypto STATIC host_crypto.cpp)
target_link_libraries(pxc_host_crypto PUBLIC pxc_base PRIVATE OpenSSL::Crypto)

pkg_check_modules(KEY_FILE_LIBRARIES REQUIRED IMPORTED_TARGET libsodium RapidJSON)
add_library(pxc_key_file STATIC key_file/encoding.cpp key_file/json.cpp key_file/key_file.cpp key_file/secret_file.cpp)
target_link_libraries(pxc_key_file PUBLIC pxc_host_crypto PRIVATE PkgConfig::KEY_FILE_LIBRARIES)
