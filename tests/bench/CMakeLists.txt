add_test_program(
  command_test.cpp players_test.cpp statistics_test.cpp vault_test.cpp vulkan_test.cpp)
target_link_libraries(bench-tests PRIVATE pxc_bench_statistics pxc_test_vault pxc_video_oracles)

add_suites(statistics ON cpu)
add_suites(command players ON vk)

# These run whole benchmarks, to see that each still reports.
add_suites(command command:leakage ON cuda SLOW)
add_suites(command:desktop command:shapes command:video vulkan vulkan:mobile ON vk SLOW)
add_suites(command:gl ON gl SLOW)
add_suites(vault ON cpu SLOW)
if(PIXELCRYPT_SHIELD)
  target_sources(bench-tests PRIVATE shield_test.cpp)
  target_link_libraries(bench-tests PRIVATE pxc_test_shield)
  add_suites(shield shield:memory ON cpu SLOW SERIAL)
endif()
