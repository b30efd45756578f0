add_library(pxc_app_common STATIC common/output_file.cpp common/program.cpp common/terminal.cpp)
target_link_libraries(pxc_app_common PUBLIC pxc_core CLI11::CLI11)
target_compile_definitions(pxc_app_common PRIVATE PIXELCRYPT_VERSION="${PROJECT_VERSION}")

add_subdirectory(pixelcrypt)
