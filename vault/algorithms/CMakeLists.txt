pixelcrypt_add_layer(pxc_vault_keys STATIC
  aes.cpp algorithm.cpp curve25519.cpp ec.cpp hash.cpp hmac.cpp name.cpp openssl.cpp padding.cpp rsa.cpp)
target_link_libraries(pxc_vault_keys PUBLIC pxc_host_crypto pxc_vault_protocol OpenSSL::Crypto)
# The rules for a key's binding are written for kernels too.
pixelcrypt_use_headers(pxc_vault_keys pxc_engine)

# Reading key files replaces OpenSSL's allocator, which a module must not do to the program that loads it.
add_library(pxc_vault_algorithms STATIC import.cpp openssh.cpp pem.cpp)
target_link_libraries(pxc_vault_algorithms PUBLIC pxc_key_file pxc_vault_keys)
