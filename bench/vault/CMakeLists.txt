target_sources(pixelcrypt-bench PRIVATE daemon_process.cpp suite.cpp workloads.cpp)
target_link_libraries(pixelcrypt-bench PRIVATE pxc_vault_client pxc_vault_keys)
add_dependencies(pixelcrypt-bench pixelcrypt-vault)
