add_executable(pixelcrypt-bench-load load.cpp)
target_link_libraries(pixelcrypt-bench-load PRIVATE crypt)
# The C++ runtime would only add its own start-up to each run.
target_link_options(pixelcrypt-bench-load PRIVATE -static-libstdc++ -static-libgcc)
pixelcrypt_without_sanitizer_runtime(pixelcrypt-bench-load)

target_sources(pixelcrypt-bench PRIVATE databases.cpp runs.cpp suite.cpp)
target_compile_definitions(pixelcrypt-bench PRIVATE PIXELCRYPT_SHIELD)
add_dependencies(pixelcrypt-bench pixelcrypt-bench-load pixelcrypt-shield)
