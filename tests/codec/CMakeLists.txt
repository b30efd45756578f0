add_test_program(
  h264_test.cpp h265_sets_test.cpp h265_slice_data_test.cpp h265_test.cpp slice_data_test.cpp)
target_link_libraries(codec-tests PRIVATE pxc_fuzz_harnesses pxc_test_video)

add_suites(h264 ON cpu SLOW_CASES "pictures are output*")
add_suites(h265 h265_sets ON cpu)
add_suites(h265_slice_data slice_data ON cpu SLOW_CASES "fewer than one*")
add_suites(h265_slice_data:shader slice_data:shader ON vk)
