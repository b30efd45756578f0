# Video decoding on other drivers.

# A Vulkan layer that makes llvmpipe pose as another GPU and driver. It and its manifest lie beside the tests.
add_library(mock-driver MODULE drivers/capabilities.cpp drivers/decoder.cpp drivers/images.cpp drivers/layer.cpp
  drivers/memory.cpp drivers/model.cpp drivers/plain_slice.cpp drivers/queues.cpp)
set_target_properties(mock-driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
target_compile_options(mock-driver PRIVATE -O1)
# Its state outlives each instance.
target_link_options(mock-driver PRIVATE LINKER:-z,nodelete)
configure_file(drivers/layer.json ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/mock-driver.json COPYONLY)
add_dependencies(program-tests mock-driver)

target_sources(program-tests PRIVATE drivers/drivers_test.cpp drivers/gaps_test.cpp)
add_suite(program-tests gap-pictures cpu)
add_suite(program-tests mock-drivers vk)
# The validation layer must lie above the mock, and some loaders order the layers by their folders.
set_property(TEST mock-drivers.vk APPEND PROPERTY ENVIRONMENT
  VK_LAYER_PATH=/usr/share/vulkan/explicit_layer.d:${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
  VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation:VK_LAYER_PIXELCRYPT_mock_driver)

# On a real decoder, with the paths that other drivers take.
add_suite(program-tests h264-losses vk)
foreach(paths layers distinct main-queue-copy no-status layers,main-queue-copy,no-status)
  add_suite(program-tests h264-decoding,h264-losses+${paths} vk)
  set_property(TEST h264-decoding,h264-losses+${paths}.vk APPEND PROPERTY ENVIRONMENT PIXELCRYPT_VK_VIDEO=${paths})
endforeach()
set_property(TEST h264-decoding,h264-losses+distinct.vk PROPERTY SKIP_REGULAR_EXPRESSION "cannot be forced")
add_suite(program-tests h264-other-memory,bitstream-scan vk)
set_property(TEST h264-other-memory,bitstream-scan.vk APPEND PROPERTY ENVIRONMENT PIXELCRYPT_VK_VIDEO=other-memory)
