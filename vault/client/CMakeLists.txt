# libpixelcrypt has these two, and must not export the vault's C API.
pixelcrypt_add_layer(pxc_vault_link STATIC
  batch.cpp call.cpp client.cpp connector.cpp control.cpp dial.cpp entries.cpp link.cpp)
target_link_libraries(pxc_vault_link PUBLIC pxc_vault_protocol)
add_library(pxc_vault_identity STATIC identity.cpp)
target_link_libraries(pxc_vault_identity PUBLIC pxc_age pxc_vault_link)
if(SKBUILD)
  return()
endif()

add_library(pxc_vault_client_objects OBJECT c_api.cpp)
target_link_libraries(pxc_vault_client_objects PUBLIC pxc_vault_link)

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
