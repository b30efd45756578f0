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
