# doctest's implementation must come before any other file that includes doctest.
add_library(pxc_test_main OBJECT main.cpp)
target_link_libraries(pxc_test_main PRIVATE pxc_api pxc_oracles pxc_test_headers doctest::doctest)

add_library(pxc_test_support STATIC $<TARGET_OBJECTS:pxc_test_main>
  clip.cpp devices.cpp memory_scan.cpp mock_gpu.cpp sandbox.cpp thin_client.cpp vector.cpp)
target_link_libraries(pxc_test_support PUBLIC
  pxc_api pxc_key_file pxc_oracles pxc_test_headers doctest::doctest nlohmann_json::nlohmann_json)
target_compile_definitions(pxc_test_support PRIVATE
  PIXELCRYPT_TESTS_FOLDER="${PROJECT_SOURCE_DIR}/tests" PIXELCRYPT_VECTORS_FOLDER="${PIXELCRYPT_VECTORS_FOLDER}")
# The memory scans read gigabytes.
target_compile_options(pxc_test_support PRIVATE -O1)

# The helper programs link this, so it has nothing of doctest.
add_library(pxc_host_decoders STATIC video/host_opening.cpp video/stand_in_decoder.cpp)
target_link_libraries(pxc_host_decoders PUBLIC pxc_test_headers pxc_video_oracles)

add_library(pxc_test_video STATIC web_server.cpp
  video/clips.cpp video/film.cpp video/h265_clips.cpp video/h265_plan.cpp video/h265_sets.cpp video/streams.cpp
  video/traces.cpp video/synthetic_stream.cpp)
target_link_libraries(pxc_test_video PUBLIC pxc_host_decoders pxc_test_support OpenSSL::SSL)

add_library(pxc_test_vault STATIC
  vault/running_vault.cpp vault/stored_vault.cpp)
target_link_libraries(pxc_test_vault PUBLIC pxc_test_support pxc_vault_client pxc_vault_software pxc_vault_store)

add_library(pxc_test_compositor STATIC compositor.cpp)
target_link_libraries(pxc_test_compositor PUBLIC pxc_test_support glfw)

# A driver that runs out of memory or loses its device. The layer and its manifest lie beside the tests.
add_library(fault-layer SHARED faults/faults.cpp faults/layer.cpp)
target_link_libraries(fault-layer PRIVATE pxc_test_headers)
configure_file(faults/layer.json ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fault-layer.json COPYONLY)
add_library(pxc_test_faults STATIC faults/trials.cpp)
target_link_libraries(pxc_test_faults PUBLIC fault-layer pxc_test_support)

# A Vulkan layer that makes llvmpipe pose as another GPU and driver. It lies there too.
add_library(mock-driver MODULE
  mock_driver/capabilities.cpp mock_driver/codecs.cpp mock_driver/decoder.cpp mock_driver/images.cpp mock_driver/layer.cpp
  mock_driver/memory.cpp mock_driver/model.cpp mock_driver/plain_slice.cpp mock_driver/queues.cpp)
target_link_libraries(mock-driver PRIVATE pxc_test_headers)
pixelcrypt_use_headers(mock-driver pxc_codec)
target_compile_options(mock-driver PRIVATE -O1)
# Its state outlives each instance.
target_link_options(mock-driver PRIVATE LINKER:-z,nodelete)
configure_file(mock_driver/layer.json ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/mock-driver.json COPYONLY)

add_test_program(harness_test.cpp)
add_suites(harness ON cpu)
