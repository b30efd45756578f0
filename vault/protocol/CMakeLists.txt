pixelcrypt_add_layer(pxc_vault_protocol STATIC
  descriptions.cpp object.cpp protocol.cpp)
target_link_libraries(pxc_vault_protocol PUBLIC pxc_base)
