# The OpenSSL provider and the PKCS#11 module, with the programs that they are for.

add_executable(vault-server-tests
  vault_servers/engine_test.cpp vault_servers/haproxy_test.cpp
  vault_servers/handshake_rate_test.cpp vault_servers/nginx.cpp vault_servers/nginx_test.cpp
  vault_servers/openssl_test.cpp vault_servers/pkcs11_test.cpp vault_servers/pkcs11_tool_test.cpp
  vault_servers/provider_test.cpp vault_servers/ssh_test.cpp vault_servers/stocked_vault.cpp
  vault_servers/tls_client.cpp)
target_include_directories(vault-server-tests SYSTEM PRIVATE ${P11_KIT_INCLUDE_DIRS})
target_link_libraries(vault-server-tests PRIVATE pxc_running_vault OpenSSL::SSL ${CMAKE_DL_LIBS})
add_dependencies(vault-server-tests pixelcrypt-pkcs11 pixelcrypt-provider)

foreach(suite vault-libp11 vault-openssl vault-owners vault-provider vault-pkcs11 vault-pkcs11-tool vault-ssh)
  add_suite(vault-server-tests ${suite} cpu)
endforeach()
add_suite(vault-server-tests vault-haproxy cpu cuda)
add_suite(vault-server-tests vault-nginx cpu cuda)
add_suite(vault-server-tests vault-handshakes cpu cuda)
set_tests_properties(vault-handshakes.cpu vault-handshakes.cuda PROPERTIES RUN_SERIAL TRUE)
