add_test_program(
  h264_test.cpp slice_data_test.cpp)
target_link_libraries(codec-tests PRIVATE pxc_fuzz_harnesses pxc_test_video)

add_suites(h264 slice_data ON cpu)
add_suites(slice_data:shader ON vk)
