pixelcrypt_add_layer(pxc_vault_algorithms STATIC
  aes.cpp algorithm.cpp hash.cpp import.cpp name.cpp openssl.cpp p256.cpp padding.cpp pem.cpp rsa.cpp)
target_link_libraries(pxc_vault_algorithms PUBLIC pxc_key_file pxc_vault_protocol OpenSSL::Crypto)
# The rules for a key's binding are written for kernels too.
pixelcrypt_use_headers(pxc_vault_algorithms pxc_engine)
