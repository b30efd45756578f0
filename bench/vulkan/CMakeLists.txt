# The study's unsafe shader is in the benchmark alone. A rule that makes a file must be in its target's own folder.
add_library(pxc_paper_kernel OBJECT paper_kernel.cpp)
target_link_libraries(pxc_paper_kernel PRIVATE pxc_vk)
pixelcrypt_compile_shader(pxc_paper_kernel paper_ecb ${PROJECT_SOURCE_DIR}/shaders/study/paper_ecb.comp)

target_sources(pixelcrypt-bench PRIVATE mobile.cpp testbed.cpp tune.cpp)
target_link_libraries(pixelcrypt-bench PRIVATE pxc_paper_kernel)
