add_subdirectory(player)

# All of the program but its command line and its choice of a video decoder, which a test makes differently.
pixelcrypt_add_layer(pxc_commands STATIC
  age_files.cpp cipher.cpp decrypt.cpp devices.cpp encrypt.cpp keygen.cpp
  damage_report.cpp info.cpp info_manifest.cpp pack.cpp recording_stop.cpp sealed_salvage.cpp share.cpp unpack.cpp unpack_cenc.cpp
  pixels.cpp pixels/canvas.cpp pixels/panel.cpp pixels/side_context.cpp)
target_link_libraries(pxc_commands PUBLIC pxc_age_host pxc_key_input pxc_secret_input)
target_link_libraries(pxc_commands PUBLIC pxc_app_windows pxc_media pxc_packing pxc_play pxc_player nlohmann_json::nlohmann_json)

add_library(pxc_main OBJECT main.cpp)
target_link_libraries(pxc_main PUBLIC pxc_commands)
# CLI11 is slow to optimise, and runs once.
target_compile_options(pxc_main PRIVATE -O1)

add_executable(pixelcrypt-program)
set_target_properties(pixelcrypt-program PROPERTIES OUTPUT_NAME pixelcrypt)
target_link_libraries(pixelcrypt-program PRIVATE pxc_main pxc_video_hardware)
