# All but the GPU's engine, for which a test has a stand-in.
pixelcrypt_add_layer(pxc_vault_program OBJECT
  certificate.cpp engines.cpp envelope.cpp hardening.cpp key_commands.cpp main.cpp reports.cpp serve.cpp stop.cpp
  store_commands.cpp)
target_link_libraries(pxc_vault_program PUBLIC
  pxc_age_host pxc_secret_input pxc_vault_daemon pxc_vault_identity pxc_vault_software nlohmann_json::nlohmann_json)

add_executable(pixelcrypt-vault)
target_link_libraries(pixelcrypt-vault PRIVATE pxc_vault_program pxc_vault_cuda)
