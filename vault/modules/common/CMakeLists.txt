pixelcrypt_add_layer(pxc_vault_module STATIC hashes.cpp keyring.cpp)
target_link_libraries(pxc_vault_module PUBLIC pxc_vault_client OpenSSL::Crypto)

# A module that other programs load, which exports only what its folder's exports.map names.
function(add_vault_module name)
  pixelcrypt_add_layer(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE pxc_vault_module)
  target_link_options(${name} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
    LINKER:-z,defs)
endfunction()
