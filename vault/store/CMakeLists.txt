add_library(pxc_vault_store STATIC apart.cpp file.cpp header.cpp layout.cpp lock.cpp record.cpp rotation.cpp
  seal.cpp store.cpp)
target_link_libraries(pxc_vault_store PUBLIC pxc_vault_keys PRIVATE pxc_vault_software)
