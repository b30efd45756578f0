pixelcrypt_add_layer(pxc_api_objects OBJECT
  age.cpp choice.cpp desktop_receiver.cpp desktop_sender.cpp engine.cpp handles.cpp identities.cpp keys.cpp messages.cpp
  permission.cpp protection.cpp receiver.cpp streams.cpp survey.cpp textures.cpp)
target_link_libraries(pxc_api_objects PUBLIC pxc_age_engine pxc_cuda pxc_frames pxc_gl pxc_key_file pxc_vk)

# The project's own programs link this, so that they share one copy of the private libraries with it.
add_library(pxc_api STATIC)
target_link_libraries(pxc_api PUBLIC pxc_api_objects)

add_library(pixelcrypt SHARED)
add_library(pixelcrypt::pixelcrypt ALIAS pixelcrypt)
target_link_libraries(pixelcrypt PRIVATE pxc_api_objects)
target_include_directories(pixelcrypt INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(pixelcrypt PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,defs)
set_target_properties(pixelcrypt PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
