add_library(pxc_vault_software STATIC
  aead.cpp aes_operations.cpp curve_operations.cpp engine.cpp implicit_rejection.cpp loaded_key.cpp page_key.cpp wrapping.cpp)
target_link_libraries(pxc_vault_software PUBLIC pxc_vault_algorithms pxc_vault_engine)
pixelcrypt_use_headers(pxc_vault_software pxc_age)
