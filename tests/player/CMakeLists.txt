add_test_program(
  audio_queue_test.cpp example_test.cpp misuse_test.cpp playing.cpp playing_test.cpp source_test.cpp
  streaming_test.cpp subtitles_test.cpp text_test.cpp track_feed_test.cpp writer_test.cpp)
target_link_libraries(player-tests PRIVATE pxc_player pxc_test_video pxc_video_hardware)

add_suites(audio_queue text ON cpu)
add_suites(example misuse playing source streaming subtitles track_feed writer ON vk)
# It keeps time, to which the validation layer would add.
add_suites(streaming:timed ON vk ENV VK_INSTANCE_LAYERS= SERIAL SLOW)
