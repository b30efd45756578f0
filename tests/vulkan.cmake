# The vk backend's variants, tuning and capped limits, and faults of its driver and of OpenGL's.

target_sources(engine-tests PRIVATE engine/vulkan_limits_test.cpp engine/vulkan_tuning_test.cpp)
target_sources(program-tests PRIVATE programs/vulkan_bench_test.cpp)
pixelcrypt_compile_shader(engine-tests oversized ${CMAKE_CURRENT_SOURCE_DIR}/engine/oversized.comp)
pixelcrypt_compile_shader(engine-tests oversized_int64 ${CMAKE_CURRENT_SOURCE_DIR}/engine/oversized.comp -DINT64)

add_suite(engine-tests tuning vk)
add_suite(program-tests tune vk)
add_suite(program-tests mobile vk)

# Runs doctest's suites as one test. Further arguments are doctest's too.
function(add_vulkan_test name variant limits suites)
  add_test(NAME ${name}.vk/${variant} COMMAND engine-tests --test-suite=${suites} ${ARGN})
  get_test_property(ciphers.vk FAIL_REGULAR_EXPRESSION complaints)
  set(choice PIXELCRYPT_TEST_BACKEND=vk PIXELCRYPT_TEST_VARIANT=${variant} PIXELCRYPT_VK_LIMITS=${limits})
  set_tests_properties(${name}.vk/${variant} PROPERTIES ENVIRONMENT "${choice};${shader_cache};${validation}"
    FAIL_REGULAR_EXPRESSION "${complaints}" SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

set(capped_suites ciphers,tags,xts,block-modes,pictures)
add_vulkan_test(capped bitsliced minimum minimum-limits,${capped_suites})
# These take llvmpipe half a minute, on host code and JPEG stages that the variants share.
add_vulkan_test(capped lane-tables minimum ${capped_suites}
  "--test-case-exclude=host data longer*,a message beyond*,sealed *")
# Lane tables reuse a counter's first rounds only in larger groups.
add_vulkan_test(counters lane-tables "" ciphers,tags "--test-case=CTR carries*,GCM carries*")

# The other tests do this in support/main.cpp.
set_property(TEST c-api APPEND PROPERTY ENVIRONMENT PIXELCRYPT_TUNING_DIR=)

# A driver that runs out of memory or loses its device. The layer and its manifest lie beside the tests.
add_library(fault-layer SHARED faults/faults.cpp faults/layer.cpp)
set_target_properties(fault-layer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
configure_file(faults/layer.json ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fault-layer.json COPYONLY)

add_executable(fault-tests faults/command_test.cpp faults/gl_test.cpp faults/trials.cpp faults/vulkan_test.cpp
  desktop/thin_client.cpp engine/vector.cpp)
target_link_libraries(fault-tests PRIVATE fault-layer pxc_sandbox)
add_dependencies(fault-tests pixelcrypt-program)
foreach(suite ciphers frames cipher-command play-command unpack-command video)
  add_suite(fault-tests faults-${suite} vk)
endforeach()
add_suite(fault-tests faults-gl-reset ${gl_variants})
foreach(device IN LISTS gl_variants)
  add_suite(fault-tests faults-gl-memory ${device})
  # A call that is left out makes later ones wrong, which the driver reports.
  set_tests_properties(faults-gl-memory.${device} PROPERTIES FAIL_REGULAR_EXPRESSION "")
endforeach()
