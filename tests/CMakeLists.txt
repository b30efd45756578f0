find_package(doctest REQUIRED)

set(PIXELCRYPT_VECTORS_FOLDER ${PROJECT_SOURCE_DIR}/../shared/vectors CACHE PATH
  "Holds NIST's files in nist/, and sframe/test-vectors.json; their suites are skipped without them")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

add_library(pxc_test_support STATIC support/clip.cpp support/devices.cpp support/main.cpp support/mock_card.cpp)
target_link_libraries(pxc_test_support PUBLIC pxc_api pxc_reference doctest::doctest nlohmann_json::nlohmann_json)
target_compile_definitions(pxc_test_support PRIVATE
  PIXELCRYPT_TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}" PIXELCRYPT_VECTORS_FOLDER="${PIXELCRYPT_VECTORS_FOLDER}")
target_compile_options(pxc_test_support PUBLIC -O1)

add_executable(engine-tests
  engine/batch_test.cpp engine/block_mode_test.cpp engine/choice_test.cpp engine/cipher_test.cpp engine/gl_caller_test.cpp
  engine/gl_fixed_test.cpp engine/kernel_test.cpp engine/key_file_test.cpp engine/key_test.cpp
  engine/leakage_test.cpp engine/misuse_test.cpp
  engine/picture_test.cpp engine/receiver_test.cpp engine/relay_test.cpp engine/scatter_test.cpp engine/sframe_test.cpp
  engine/stream_test.cpp engine/tag_test.cpp engine/vector.cpp
  engine/vulkan_caller_test.cpp engine/xts_test.cpp)
target_link_libraries(engine-tests PRIVATE pxc_statistics pxc_test_support)

add_library(pxc_host_opening STATIC programs/host_opening.cpp)
target_link_libraries(pxc_host_opening PUBLIC pxc_media pxc_reference)
add_executable(host-player programs/host_player.cpp)
target_link_libraries(host-player PRIVATE pxc_host_opening)

add_executable(texture-holder texture_holder/main.cpp)
target_link_libraries(texture-holder PRIVATE pxc_api)

add_library(pxc_sandbox STATIC programs/memory_scan.cpp programs/sandbox.cpp)
target_link_libraries(pxc_sandbox PUBLIC pxc_test_support)

add_executable(program-tests
  programs/command_test.cpp programs/fallback_test.cpp programs/memory_test.cpp
  programs/network_test.cpp programs/sound_test.cpp programs/stored_test.cpp
  programs/tamper_test.cpp programs/texture_test.cpp programs/video_test.cpp programs/window_test.cpp)
target_link_libraries(program-tests PRIVATE pxc_host_opening pxc_sandbox pxc_sound_queue)
add_dependencies(program-tests gl-texture host-player pixelcrypt-bench pixelcrypt-program texture-holder)

add_executable(c-api-test c_api_test.c)
set_target_properties(c-api-test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(c-api-test PRIVATE pixelcrypt)
add_test(NAME c-api COMMAND c-api-test)

# Without its cache, llvmpipe would spend five seconds compiling each time that a test starts a program.
set(shader_cache MESA_SHADER_CACHE_DISABLE=false MESA_SHADER_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/shader-cache)
set(validation VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
  VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT)

# Runs one doctest suite on each BACKEND or BACKEND/VARIANT. Any word from the validation layer fails it, and so does
# a GL debug message of high severity. In SUITE+LABEL, the label only tells one run of a suite from another.
function(add_suite program suite)
  string(REGEX REPLACE "[+].*" "" filter ${suite})
  foreach(device IN LISTS ARGN)
    string(REGEX MATCH "([^/]+)/?(.*)" ignored ${device})
    set(choice PIXELCRYPT_TEST_BACKEND=${CMAKE_MATCH_1} PIXELCRYPT_TEST_VARIANT=${CMAKE_MATCH_2})
    add_test(NAME ${suite}.${device} COMMAND ${program} --test-suite=${filter})
    set_tests_properties(${suite}.${device} PROPERTIES
      ENVIRONMENT "${choice};${shader_cache};${validation};PIXELCRYPT_GL_DEBUG=1"
      FAIL_REGULAR_EXPRESSION "Validation (Error|Warning|Performance);OpenGL, high severity"
      SKIP_RETURN_CODE 77 TIMEOUT 600)
  endforeach()
endfunction()

set(gl_variants gl/shader gl/shader-es gl/fixed)
add_suite(engine-tests ciphers cpu vk cuda ${gl_variants})
foreach(suite tags batches xts nist sframe receiver)
  add_suite(engine-tests ${suite} cpu vk cuda)
endforeach()
foreach(suite block-modes nist-cbc)
  add_suite(engine-tests ${suite} cpu vk cuda ${gl_variants})
endforeach()
add_suite(engine-tests batches cpu/mock-card)
add_suite(engine-tests relay cpu/mock-card vk cuda)
add_suite(engine-tests kernels,scatter cuda)
add_suite(engine-tests scatter-names,leakage-statistics cpu)
add_suite(engine-tests choice gl)
add_suite(engine-tests gl-caller gl)
add_suite(engine-tests gl-fixed gl/fixed)
add_suite(engine-tests gl-debug-is-on gl)
set_tests_properties(gl-debug-is-on.gl PROPERTIES FAIL_REGULAR_EXPRESSION FAILURE
  PASS_REGULAR_EXPRESSION "OpenGL, high severity")

# Mesa can pose as the oldest driver that the shader variant is for. Others ignore these settings.
add_suite(engine-tests ciphers,block-modes,gl-caller gl/shader-es)
set(lacking "-GL_ARB_buffer_storage -GL_EXT_buffer_storage -GL_ARB_viewport_array -GL_OES_viewport_array")
set_property(TEST ciphers,block-modes,gl-caller.gl/shader-es APPEND PROPERTY ENVIRONMENT
  MESA_GL_VERSION_OVERRIDE=3.3 MESA_GLES_VERSION_OVERRIDE=3.0 "MESA_EXTENSION_OVERRIDE=${lacking}")

add_suite(engine-tests key-files cpu)
add_suite(engine-tests pictures vk)
add_suite(engine-tests validation-is-on vk)
set_tests_properties(validation-is-on.vk PROPERTIES FAIL_REGULAR_EXPRESSION "" PASS_REGULAR_EXPRESSION "SYNC-HAZARD")
if(TARGET CUDA::cudart_static)
  target_sources(engine-tests PRIVATE engine/cuda_caller_test.cpp)
  add_suite(engine-tests cuda-caller cuda)
endif()

add_suite(program-tests cipher-command cpu vk cuda)
add_suite(program-tests block-command cpu vk cuda gl/shader gl/fixed)
add_suite(program-tests no-host-cipher vk cuda)
add_suite(program-tests bench vk cuda)
add_suite(program-tests leakage cuda)
foreach(suite bench-gl fallback fallback-mesa gl-windows texture-scan texture-scan-software)
  add_suite(program-tests ${suite} gl)
endforeach()
foreach(suite commands sound scan-control)
  add_suite(program-tests ${suite} cpu)
endforeach()
foreach(suite videos stored tampering network window scan scan-software memory-use)
  add_suite(program-tests ${suite} vk)
endforeach()
# One keeps time, and the other measures memory, which the validation layer would add to.
set_tests_properties(window.vk PROPERTIES RUN_SERIAL TRUE)
set_tests_properties(memory-use.vk PROPERTIES ENVIRONMENT "PIXELCRYPT_TEST_BACKEND=vk;${shader_cache}")

include(cuda.cmake)
include(video.cmake)
include(vulkan.cmake)
include(secrets.cmake)
include(sources.cmake)
include(network.cmake)
include(drivers.cmake)
include(platforms.cmake)
include(desktop.cmake)
include(vault.cmake)
include(vault_engine.cmake)
include(vault_servers.cmake)
include(vault_store.cmake)
if(PIXELCRYPT_SHIELD)
  include(shield.cmake)
endif()
include(package.cmake)
if(PIXELCRYPT_SANITIZERS)
  include(sanitizers.cmake)
endif()
