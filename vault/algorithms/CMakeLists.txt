add_library(pxc_vault_keys STATIC
  binding.cpp clear_key.cpp hash.cpp import.cpp name.cpp openssl.cpp padding.cpp pem.cpp public_key.cpp
  rsa_material.cpp)
target_link_libraries(pxc_vault_keys PUBLIC pxc_core pxc_key_file OpenSSL::Crypto)
