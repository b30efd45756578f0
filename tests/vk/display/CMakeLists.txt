add_test_program(colour_test.cpp compositor_test.cpp peers_test.cpp shared_texture_test.cpp swscale_test.cpp uploader_test.cpp)
target_link_libraries(display-tests PRIVATE pxc_player pxc_test_video)

set(test_folder vk/display)
add_suites(colour compositor shared_texture swscale uploader ON vk)
add_suites(colour compositor ON vk AS capped ENV PIXELCRYPT_VK_LIMITS=minimum SLOW)
add_suites(peers ON vk SLOW_CASES "libplacebo*")
add_suites(colour:largest ON vk SLOW)
add_suites(colour:speed ON vk SLOW SERIAL)
# Mesa can pose as a driver that shares no memory.
add_suites(shared_texture:refusal ON vk ENV MESA_EXTENSION_OVERRIDE=-GL_EXT_memory_object_fd)
