# Wayland, and builds elsewhere.

add_executable(wayland-tests platforms/compositor.cpp platforms/wayland_test.cpp)
target_link_libraries(wayland-tests PRIVATE glfw pxc_sandbox)
add_dependencies(wayland-tests pixelcrypt-program pixelcrypt-remote)
add_suite(wayland-tests wayland vk)

foreach(name broken-nvcc ptx)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/platforms/${name}.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()
