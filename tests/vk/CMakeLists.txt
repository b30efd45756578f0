add_subdirectory(display)

add_test_program(
  caller_test.cpp fault_test.cpp jpeg_batch_test.cpp jpeg_test.cpp limits_test.cpp shared_device_test.cpp tuning_test.cpp
  video/decoding_test.cpp video/switching_test.cpp
  video/drivers_test.cpp video/gaps_test.cpp video/loader_test.cpp
  video/h265_decoding_test.cpp video/h265_drivers_test.cpp video/h265_parameters_test.cpp)
target_link_libraries(vk-tests PRIVATE pxc_commands pxc_test_faults pxc_test_video pxc_video_hardware)
pixelcrypt_compile_shader(vk-tests oversized ${CMAKE_CURRENT_SOURCE_DIR}/oversized.comp)
pixelcrypt_compile_shader(vk-tests oversized_int64 ${CMAKE_CURRENT_SOURCE_DIR}/oversized.comp -DINT64)

add_suites(caller fault fault:frames jpeg jpeg_batch shared_device ON vk)
add_suites(tuning ON vk SLOW_CASES "the ends of*")
add_suites(caller:validation-is-on ON vk NO_COMPLAINTS PROPERTIES PASS_REGULAR_EXPRESSION SYNC-HAZARD)
add_suites(caller limits ON vk/bitsliced AS capped ENV PIXELCRYPT_VK_LIMITS=minimum)
add_suites(caller ON vk/lane-tables AS capped ENV PIXELCRYPT_VK_LIMITS=minimum)
add_suites(jpeg jpeg_batch ON vk/bitsliced vk/lane-tables AS capped ENV PIXELCRYPT_VK_LIMITS=minimum SLOW)

add_suites(video/loader ON vk/bitsliced vk/lane-tables)
add_suites(video/gaps video/h265_parameters ON cpu)
# The validation layer must lie above the mock, and some loaders order the layers by their folders.
add_suites(video/drivers video/h265_drivers ON vk
  ENV VK_LAYER_PATH=/usr/share/vulkan/explicit_layer.d:${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
  VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation:VK_LAYER_PIXELCRYPT_mock_driver)
# libavcodec takes the place of a video decoder.
add_suites(video/switching ON vk)
add_suites(video/decoding video/h265_decoding video/switching ON vk AS stand-in ENV PIXELCRYPT_TEST_DECODER=stand-in)

# These need a real decoder, which is also made to take the paths that other drivers take.
add_suites(video/decoding video/h265_decoding video/decoding:footage video/h265_decoding:footage video/gaps:losses ON vk)
add_suites(video/decoding video/h265_decoding ON vk AS capped ENV PIXELCRYPT_VK_LIMITS=minimum)
foreach(paths layers distinct main-queue-copy no-status layers,main-queue-copy,no-status)
  add_suites(video/decoding video/h265_decoding video/gaps:losses ON vk AS ${paths} ENV PIXELCRYPT_VK_VIDEO=${paths}
    PROPERTIES SKIP_REGULAR_EXPRESSION "distinct output cannot be forced")
endforeach()
add_suites(video/gaps:other-memory ON vk ENV PIXELCRYPT_VK_VIDEO=other-memory)
