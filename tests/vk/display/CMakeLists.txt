add_test_program(compositor_test.cpp swscale_test.cpp)
target_link_libraries(display-tests PRIVATE pxc_media pxc_test_video)

set(test_folder vk/display)
add_suites(compositor swscale ON vk)
