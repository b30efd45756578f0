add_executable(pixelcrypt-shield launch.cpp main.cpp)
pixelcrypt_own_folder(pixelcrypt-shield)
target_link_libraries(pixelcrypt-shield PRIVATE pxc_app_common pxc_shield_common pxc_vault_client)
# CLI11 is slow to optimise, and runs once.
target_compile_options(pixelcrypt-shield PRIVATE -O1)
add_dependencies(pixelcrypt-shield pixelcrypt-shield-library)
