# How the tests run in a build with PIXELCRYPT_SANITIZERS.

get_directory_property(all_tests TESTS)

# Gives those whose names match a property, or more of one.
function(for_tests pattern)
  set(tests ${all_tests})
  list(FILTER tests INCLUDE REGEX "${pattern}")
  set_property(TEST ${tests} ${ARGN})
endfunction()

# No program exits with 99, so a report cannot pass for an expected failure. One test asks for 2^50 bytes.
set(options exitcode=99:allocator_may_return_null=1)
set(suppressions ${CMAKE_CURRENT_SOURCE_DIR}/sanitizers)
for_tests(. APPEND PROPERTY ENVIRONMENT
  ASAN_OPTIONS=${options}:verify_asan_link_order=0
  LSAN_OPTIONS=suppressions=${suppressions}/leaks.txt:print_suppressions=0
  TSAN_OPTIONS=${options}:suppressions=${suppressions}/races.txt:die_after_fork=0
  UBSAN_OPTIONS=${options}:print_stacktrace=1)
for_tests(. APPEND PROPERTY FAIL_REGULAR_EXPRESSION "Sanitizer: " ": runtime error: ")
for_tests(. PROPERTY TIMEOUT 1800)

# These search or measure all of a process's memory, of which a sanitizer maps terabytes.
for_tests("scan|memory-use" PROPERTY DISABLED TRUE)
# These link the libraries into programs that are built without the sanitizer.
for_tests("^package|^install|^vault-install" PROPERTY DISABLED TRUE)

# These load the vault's modules into the system's programs, which then need the runtimes first, and which leak.
set(with_modules "^vault-(handshakes|nginx|openssl|pkcs11-tool|ssh|ssh-owner)[.]")
if(PIXELCRYPT_SANITIZERS MATCHES address)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libasan.so
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  # It would clear its marks from a lane's stack at each change of lane, and so miss errors in the kernel.
  set_property(SOURCE vault_engine/emulated_warp.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=address)
  add_library(keep-loaded MODULE sanitizers/keep_loaded.c)
  set_target_properties(keep-loaded PROPERTIES C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  pixelcrypt_without_sanitizer_runtime(keep-loaded)
  for_tests("[.](vk|gl)" APPEND PROPERTY ENVIRONMENT LD_PRELOAD=$<TARGET_FILE:keep-loaded>)
  for_tests(${with_modules} APPEND PROPERTY ENVIRONMENT LD_PRELOAD=${runtime}:libstdc++.so.6 LSAN_OPTIONS=detect_leaks=0)
elseif(PIXELCRYPT_SANITIZERS MATCHES thread)
  for_tests(${with_modules} PROPERTY DISABLED TRUE)
  # The emulated warp switches stacks, which this sanitizer cannot follow.
  for_tests(emulated PROPERTY DISABLED TRUE)
  # These run the pager's parts in the test's one thread, at addresses that this sanitizer reserves.
  for_tests("^shield-(pager|remover)" PROPERTY DISABLED TRUE)
endif()
