add_executable(gl-texture gl_texture.c)
set_target_properties(gl-texture PROPERTIES C_STANDARD 99 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
target_link_libraries(gl-texture PRIVATE pixelcrypt glfw PkgConfig::EPOXY)
