# Servers, playlists and the sealed container.

target_sources(program-tests PRIVATE
  programs/container_test.cpp programs/http_test.cpp programs/playlist_test.cpp programs/web_server.cpp)
target_link_libraries(program-tests PRIVATE OpenSSL::SSL)

foreach(suite container http playlists)
  add_suite(program-tests ${suite} cpu)
endforeach()
add_suite(program-tests stalls vk)
