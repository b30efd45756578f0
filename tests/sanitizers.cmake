# How the tests run in a build with PIXELCRYPT_SANITIZERS.

set(suppressions ${CMAKE_CURRENT_LIST_DIR}/sanitizers)

if(PIXELCRYPT_SANITIZERS MATCHES address)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libasan.so
    OUTPUT_VARIABLE address_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  add_library(keep-loaded MODULE sanitizers/keep_loaded.c)
  set_target_properties(keep-loaded PROPERTIES C_VISIBILITY_PRESET default)
  pixelcrypt_without_sanitizer_runtime(keep-loaded)
endif()

function(adapt_to_sanitizers test)
  # No program exits with 99, so a report cannot pass for an expected failure. One test asks for 2^50 bytes.
  set(options exitcode=99:allocator_may_return_null=1)
  set(environment
    ASAN_OPTIONS=${options}:verify_asan_link_order=0
    LSAN_OPTIONS=suppressions=${suppressions}/leaks.txt:print_suppressions=0
    TSAN_OPTIONS=${options}:suppressions=${suppressions}/races.txt:die_after_fork=0
    UBSAN_OPTIONS=${options}:print_stacktrace=1)

  # These search or measure all of a process's memory, of which a sanitizer maps terabytes.
  set(disabled "scan|/memory[.:]|:memory")
  # These link the libraries into programs that are built without the sanitizer.
  string(APPEND disabled "|^package/|^vault/.*:install")
  # These load the vault's modules into the system's programs, which then need the runtimes first, and which leak.
  set(with_modules "^vault/modules/(haproxy|libp11|nginx|openssl|pkcs11_tool|provider:openssl|ssh)|:ssh-owner")

  if(PIXELCRYPT_SANITIZERS MATCHES thread)
    # The emulated warp switches stacks, and the pager's parts run at addresses that this sanitizer reserves.
    string(APPEND disabled "|${with_modules}|emulated|^shield/pager")
  elseif(PIXELCRYPT_SANITIZERS MATCHES address AND test MATCHES "${with_modules}")
    list(APPEND environment LD_PRELOAD=${address_runtime}:libstdc++.so.6 LSAN_OPTIONS=detect_leaks=0)
  elseif(PIXELCRYPT_SANITIZERS MATCHES address AND test MATCHES "[.](vk|gl)|recording")
    list(APPEND environment LD_PRELOAD=$<TARGET_FILE:keep-loaded>)
  endif()

  set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT ${environment})
  set_property(TEST ${test} APPEND PROPERTY FAIL_REGULAR_EXPRESSION "Sanitizer: " ": runtime error: ")
  set_property(TEST ${test} PROPERTY TIMEOUT 1800)
  if(test MATCHES "${disabled}")
    set_property(TEST ${test} PROPERTY DISABLED TRUE)
  endif()
endfunction()
