add_test_program(
  colour_test.cpp container_test.cpp damage_test.cpp description_test.cpp
  http_test.cpp key_trial_test.cpp lossless_test.cpp manifest_test.cpp mp4_test.cpp original_test.cpp playlist_test.cpp sweep_test.cpp)
target_link_libraries(media-tests PRIVATE pxc_fuzz_harnesses pxc_packing pxc_player pxc_test_video)

add_suites(container damage description http manifest mp4 playlist ON cpu)
add_suites(key_trial ON cpu SLOW_CASES "a right key passes*")
add_suites(sweep ON cpu SLOW)
add_suites(colour original ON vk)
add_suites(lossless ON vk COST 30 
  SLOW_CASES "each container*,a video that becomes*,a damaged attachment*,an image*,converted*")
