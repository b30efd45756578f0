add_executable(shield-subject
  shield_subject/kernel_test.cpp shield_subject/main.cpp shield_subject/mapping_test.cpp
  shield_subject/process_test.cpp shield_subject/thread_test.cpp)
target_link_libraries(shield-subject PRIVATE doctest::doctest)
target_compile_options(shield-subject PRIVATE -O1)
# This is what shows that its expectations are the kernel's.
add_test(NAME shield-subject-unshielded COMMAND shield-subject)

add_executable(marker-holder marker_holder/main.cpp)
add_executable(copier shield_subject/copier.cpp)
pixelcrypt_without_sanitizer_runtime(copier marker-holder shield-subject)

add_executable(shield-tests
  shield/bench_test.cpp shield/closed_test.cpp shield/command_test.cpp shield/direct_test.cpp shield/holder.cpp
  shield/pager_test.cpp shield/thrashing_test.cpp
  shield/programs_test.cpp shield/scan_test.cpp shield/shielding_vault.cpp shield/tenancy_test.cpp)
target_link_libraries(shield-tests PRIVATE pxc_running_vault pxc_shield_base pxc_shield_pager)
add_dependencies(shield-tests copier marker-holder pixelcrypt-bench pixelcrypt-shield shield-subject)

foreach(suite shield-calls shield-closed shield-programs shield-scan)
  add_suite(shield-tests ${suite} cpu/move cpu/write-protect cuda/move cuda/write-protect)
  set_tests_properties(${suite}.cuda/move ${suite}.cuda/write-protect PROPERTIES RUN_SERIAL TRUE)
endforeach()
add_suite(shield-tests shield-direct cpu/move cpu/write-protect)
add_suite(shield-tests shield-fuse cpu/move cpu/write-protect)
add_suite(shield-tests shield-remover cpu/move cpu/write-protect)
add_suite(shield-tests shield-tenancy cpu cuda)
set_tests_properties(shield-tenancy.cuda PROPERTIES RUN_SERIAL TRUE)
foreach(suite shield-bench shield-command shield-install shield-memory-use shield-pager shield-rights shield-thrashing)
  add_suite(shield-tests ${suite} cpu)
endforeach()
# They depend on timings.
set_tests_properties(shield-bench.cpu shield-thrashing.cpu PROPERTIES RUN_SERIAL TRUE)
