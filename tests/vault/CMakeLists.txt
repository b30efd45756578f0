add_library(pxc_test_servers STATIC modules/nginx.cpp modules/vault_with_keys.cpp modules/tls_client.cpp)
target_link_libraries(pxc_test_servers PUBLIC pxc_test_vault OpenSSL::SSL)

# It runs the CUDA kernel's code on the host, which is slow even so.
add_library(pxc_emulated_engine STATIC engine/emulated_engine.cpp engine/emulated_warp.cpp)
target_link_libraries(pxc_emulated_engine PUBLIC pxc_test_support pxc_vault_tasks)
target_compile_options(pxc_emulated_engine PRIVATE -O1)
if(PIXELCRYPT_SANITIZERS MATCHES address)
  # It would clear its marks from a lane's stack at each change of lane, and so miss errors in the kernel.
  set_source_files_properties(engine/emulated_warp.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=address)
endif()

add_test_program(
  algorithms/import_test.cpp algorithms/padding_test.cpp client/client_test.cpp client/foreign_daemon_test.cpp
  daemon/audit_test.cpp daemon/command_test.cpp daemon/daemon_test.cpp daemon/lingering_test.cpp daemon/messages.cpp
  daemon/operations_test.cpp daemon/scan_test.cpp engine/aes_test.cpp engine/arithmetic_test.cpp engine/ecdsa_test.cpp
  engine/jobs.cpp engine/page_test.cpp engine/pkcs1_test.cpp engine/kernel_test.cpp engine/rsa_test.cpp
  engine/timing_test.cpp engine/watchdog_test.cpp engine/wrapping_test.cpp modules/haproxy_test.cpp
  modules/keystore_test.cpp modules/libp11_test.cpp modules/nginx_test.cpp modules/openssl_test.cpp
  modules/pkcs11_objects_test.cpp modules/pkcs11_test.cpp
  modules/pkcs11_tool_test.cpp modules/provider_test.cpp modules/ssh_test.cpp store/store_file_test.cpp
  store/store_test.cpp store/stored_test.cpp store/support.cpp)
target_sources(vault-tests PRIVATE daemon/algorithms_test.cpp daemon/self_test_test.cpp engine/derive_test.cpp
  engine/ed25519_test.cpp engine/oracles.cpp engine/symmetric_test.cpp modules/pkcs11_secrets_test.cpp)
target_include_directories(vault-tests SYSTEM PRIVATE ${P11_KIT_INCLUDE_DIRS})
target_link_libraries(vault-tests PRIVATE
  pxc_emulated_engine pxc_fuzz_harnesses pxc_test_servers pxc_vault_cuda pxc_vault_daemon ${CMAKE_DL_LIBS})
set_source_files_properties(engine/arithmetic_test.cpp PROPERTIES COMPILE_OPTIONS "-O1;-frounding-math"
  SKIP_PRECOMPILE_HEADERS ON)

add_suites(algorithms/import algorithms/import:openssh algorithms/import:scan algorithms/padding ON cpu)
add_suites(client/client client/foreign_daemon ON cpu)
add_suites(store/store store/store:scan store/store_file ON cpu)

# The backend names the vault's engine: cpu is the software one. A resident kernel shares the GPU badly.
add_suites(daemon/audit ON cpu COST 25)
add_suites(daemon/audit:fuse daemon/command daemon/command:access daemon/command:ssh-owner daemon/daemon
  daemon/lingering ON cpu)
add_suites(daemon/command:install ON cpu PROPERTIES RESOURCE_LOCK install)
add_suites(daemon/algorithms daemon/operations daemon/scan daemon/self_test store/stored ON cpu cuda OWNS_GPU)
add_suites(daemon/command:watchdog daemon/scan:device engine/kernel engine/kernel:watchdog engine/timing ON cuda OWNS_GPU)
add_suites(daemon/algorithms daemon/operations daemon/scan daemon/scan:device engine/kernel engine/page engine/wrapping:rewrap
  ON cuda AS shared ENV PIXELCRYPT_TEST_GPU=shared OWNS_GPU)

add_suites(engine/aes engine/derive engine/ecdsa engine/ed25519 engine/page engine/pkcs1 engine/symmetric engine/wrapping
  engine/wrapping:rewrap ON cpu cpu/emulated cuda OWNS_GPU)
add_suites(engine/rsa ON cpu cuda OWNS_GPU)
add_suites(engine/rsa ON cpu/emulated SLOW_CASES "RSA undoes*")
add_suites(engine/rsa:checks ON cpu/emulated cuda OWNS_GPU)
add_suites(engine/arithmetic engine/ecdsa:arithmetic engine/ed25519:faults engine/rsa:faults engine/watchdog ON cpu/emulated)
if(PIXELCRYPT_REGISTERS_ONLY)
  add_labelled_test(vault/engine/local_memory COMMAND ${CMAKE_CUDA_COMPILER} ${PIXELCRYPT_REGISTERS_ONLY} -arch=sm_90 -cubin
    -o local_memory.cubin ${CMAKE_CURRENT_SOURCE_DIR}/engine/local_memory.cu
    PROPERTIES PASS_REGULAR_EXPRESSION "ptxas (error|fatal)[^\n]*Local memory")
endif()

add_suites(modules/libp11 modules/openssl modules/openssl:owners modules/pkcs11 modules/pkcs11_tool modules/provider
  modules/provider:openssl modules/ssh ON cpu)
add_suites(modules/keystore modules/pkcs11_objects modules/pkcs11_objects:scan modules/pkcs11_secrets modules/ssh:ed25519 ON cpu)
# The address sanitizer cannot follow an exception on an async job's stack, and reports its own stale marks.
if(NOT PIXELCRYPT_SANITIZERS MATCHES address)
  add_suites(modules/provider:async ON cpu)
endif()
add_suites(modules/keystore:java ON cpu COST 15)
add_suites(modules/haproxy modules/nginx ON cpu cuda)
