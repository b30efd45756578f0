# Engines and age files. The Python package needs only these, and so no picture library.
pixelcrypt_add_layer(pxc_api_engines OBJECT age.cpp choice.cpp engine.cpp handles.cpp identities.cpp keys.cpp protection.cpp)
target_link_libraries(pxc_api_engines PUBLIC pxc_age_engine pxc_cuda pxc_gl pxc_key_file pxc_vault_identity pxc_vk)
if(SKBUILD)
  return()
endif()

add_library(pxc_api_objects OBJECT
  desktop_receiver.cpp desktop_sender.cpp messages.cpp permission.cpp receiver.cpp streams.cpp survey.cpp textures.cpp)
target_link_libraries(pxc_api_objects PUBLIC pxc_api_engines pxc_frames)

# The project's own programs link this, so that they share one copy of the private libraries with it.
add_library(pxc_api STATIC)
target_link_libraries(pxc_api PUBLIC pxc_api_engines pxc_api_objects)

add_library(pixelcrypt SHARED)
add_library(pixelcrypt::pixelcrypt ALIAS pixelcrypt)
target_link_libraries(pixelcrypt PRIVATE pxc_api_engines pxc_api_objects)
target_include_directories(pixelcrypt INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(pixelcrypt PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,defs)
set_target_properties(pixelcrypt PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
