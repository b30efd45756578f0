pixelcrypt_add_layer(pxc_vault_client_objects OBJECT
  batch.cpp c_api.cpp call.cpp client.cpp connector.cpp control.cpp dial.cpp link.cpp)
target_link_libraries(pxc_vault_client_objects PUBLIC pxc_vault_protocol)

add_library(pxc_vault_client STATIC reference.cpp)
target_link_libraries(pxc_vault_client PUBLIC pxc_vault_client_objects)

add_library(pixelcrypt-vault-client SHARED)
add_library(pixelcrypt::vault ALIAS pixelcrypt-vault-client)
target_link_libraries(pixelcrypt-vault-client PRIVATE pxc_vault_client_objects)
target_include_directories(pixelcrypt-vault-client INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(pixelcrypt-vault-client PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,defs)
set_target_properties(pixelcrypt-vault-client PROPERTIES
  OUTPUT_NAME pixelcrypt-vault EXPORT_NAME vault VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
