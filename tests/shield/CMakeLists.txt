add_executable(shield-subject
  subject/kernel_test.cpp subject/main.cpp subject/mapping_test.cpp subject/process_test.cpp subject/thread_test.cpp)
target_link_libraries(shield-subject PRIVATE pxc_test_headers doctest::doctest)
target_compile_options(shield-subject PRIVATE -O1)
set_source_files_properties(subject/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
pixelcrypt_without_sanitizer_runtime(shield-subject)
# Run unshielded, it shows that its expectations are the kernel's.
add_labelled_test(shield/subject COMMAND shield-subject)

add_library(pxc_test_shield STATIC holder.cpp shielding_vault.cpp)
target_link_libraries(pxc_test_shield PUBLIC pxc_test_vault)
pixelcrypt_use_headers(pxc_test_shield pxc_shield_common)

add_test_program(
  closed_test.cpp command_test.cpp direct_test.cpp pager_test.cpp programs_test.cpp scan_test.cpp session_test.cpp
  thrashing_test.cpp)
target_link_libraries(shield-tests PRIVATE pxc_shield_common pxc_shield_pager pxc_test_shield)

# The variant names the way in which pages are evicted.
set(evictions cpu/move cpu/write-protect)
add_suites(closed programs programs:calls scan ON cuda/move cuda/write-protect OWNS_GPU)
add_suites(closed programs:calls ON ${evictions} COST 25)
add_suites(programs ON cpu/move SLOW_CASES "sort --parallel")
add_suites(scan ON cpu/move COST 20)
add_suites(programs scan ON cpu/write-protect SLOW)
add_suites(direct direct:fuse pager:evictor ON ${evictions})
add_suites(session ON cpu cuda OWNS_GPU)
add_suites(programs scan ON cuda/move AS shared ENV PIXELCRYPT_TEST_GPU=shared OWNS_GPU)
add_suites(command command:rights pager ON cpu)
add_suites(command:install ON cpu PROPERTIES RESOURCE_LOCK install)
# It depends on timings.
add_suites(thrashing ON cpu SERIAL)
