# The vault's engines. cpu is the software one, and cpu/emulated is the CUDA kernel's code on the host.

add_executable(vault-engine-tests
  vault_engine/aes_test.cpp vault_engine/arithmetic_test.cpp vault_engine/bench_test.cpp
  vault_engine/ecdsa_test.cpp vault_engine/emulated_engine.cpp
  vault_engine/emulated_warp.cpp vault_engine/jobs.cpp vault_engine/page_test.cpp
  vault_engine/pkcs1_test.cpp vault_engine/resident_test.cpp vault_engine/rsa_test.cpp
  vault_engine/timing_test.cpp vault_engine/watchdog_test.cpp vault_engine/wrapping_test.cpp)
target_link_libraries(vault-engine-tests PRIVATE pxc_sandbox pxc_statistics pxc_vault_software pxc_vault_tasks)
set_source_files_properties(vault_engine/arithmetic_test.cpp PROPERTIES COMPILE_OPTIONS -frounding-math)

add_suite(vault-engine-tests vault-engine cpu cpu/emulated cuda)
add_suite(vault-engine-tests vault-rewrap cpu cpu/emulated cuda)
add_suite(vault-engine-tests vault-checks cpu/emulated cuda)
add_suite(vault-engine-tests vault-arithmetic,vault-faults cpu/emulated)
add_suite(vault-engine-tests vault-resident cuda)
add_suite(vault-engine-tests vault-timing cuda)
add_suite(vault-engine-tests vault-bench cpu)
add_dependencies(vault-engine-tests pixelcrypt-bench)

if(PIXELCRYPT_REGISTERS_ONLY)
  add_test(NAME vault-spills-fail-the-build COMMAND ${CMAKE_CUDA_COMPILER} ${PIXELCRYPT_REGISTERS_ONLY} -arch=sm_90 -cubin
    -o local_memory.cubin ${CMAKE_CURRENT_SOURCE_DIR}/vault_engine/local_memory.cu)
  set_tests_properties(vault-spills-fail-the-build PROPERTIES PASS_REGULAR_EXPRESSION "ptxas (error|fatal)[^\n]*Local memory")
endif()
set_tests_properties(vault-engine.cuda vault-checks.cuda vault-resident.cuda vault-rewrap.cuda vault-timing.cuda
  PROPERTIES RUN_SERIAL TRUE)
