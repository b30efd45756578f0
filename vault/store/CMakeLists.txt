pixelcrypt_add_layer(pxc_vault_store STATIC
  file.cpp header.cpp layout.cpp lock.cpp record.cpp rotation.cpp seal.cpp store.cpp subprocess.cpp)
target_link_libraries(pxc_vault_store PUBLIC pxc_vault_algorithms pxc_vault_engine PRIVATE pxc_vault_software)
