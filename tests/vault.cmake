add_library(pxc_running_vault STATIC vault/running_vault.cpp vault/stored_vault.cpp)
target_link_libraries(pxc_running_vault PUBLIC pxc_sandbox pxc_vault_client pxc_vault_software pxc_vault_store)
add_dependencies(pxc_running_vault pixelcrypt-vault)

add_executable(vault-user vault/user.c)
set_target_properties(vault-user PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(vault-user PRIVATE pxc_vault_client)

add_executable(fragile-vault vault/fragile_gpu.cpp)
target_link_libraries(fragile-vault PRIVATE pxc_vault_program)

add_executable(vault-tests
  vault/audit_test.cpp vault/client_test.cpp vault/command_test.cpp vault/daemon_test.cpp vault/foreign_daemon_test.cpp
  vault/lingering_test.cpp vault/messages.cpp vault/operations_test.cpp vault/request_drill.cpp
  vault/scan_test.cpp vault/stored_test.cpp)
target_link_libraries(vault-tests PRIVATE pxc_running_vault pxc_vault_daemon pxc_vault_software)
add_dependencies(vault-tests fragile-vault pixelcrypt-pkcs11 pixelcrypt-vault-client seed-spy vault-user)

foreach(suite vault-messages vault-scan vault-stored)
  add_suite(vault-tests ${suite} cpu cuda)
endforeach()
foreach(suite vault-access vault-audit vault-client vault-commands vault-daemon vault-fuse vault-install vault-ssh-owner)
  add_suite(vault-tests ${suite} cpu)
endforeach()
add_suite(vault-tests vault-device-scan cuda)
add_suite(vault-tests vault-watchdog cuda)
# A resident kernel shares the card badly.
set_tests_properties(vault-messages.cuda vault-scan.cuda vault-device-scan.cuda vault-stored.cuda
  vault-watchdog.cuda PROPERTIES RUN_SERIAL TRUE)
