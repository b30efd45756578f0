add_library(pxc_vault_plugin STATIC hashes.cpp keyring.cpp)
target_link_libraries(pxc_vault_plugin PUBLIC pxc_vault_client OpenSSL::Crypto)

# A module that other programs load, which exports only what its folder's exports.map names.
function(add_vault_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE pxc_vault_plugin)
  target_link_options(${name} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
    LINKER:-z,defs)
endfunction()
