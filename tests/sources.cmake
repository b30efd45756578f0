# What pack and unpack do with damaged sources, and with colours.

add_executable(source-tests sources/colour_test.cpp sources/damage_test.cpp sources/recording_test.cpp
  sources/salvage_test.cpp sources/sweep_test.cpp)
target_link_libraries(source-tests PRIVATE pxc_media pxc_sandbox)
add_dependencies(source-tests pixelcrypt-program)

foreach(suite damage-sweep damaged-sources recordings)
  add_suite(source-tests ${suite} cpu)
endforeach()
foreach(suite salvage colour-tags)
  add_suite(source-tests ${suite} vk)
endforeach()
