pixelcrypt_add_layer(pxc_bench_statistics STATIC statistics.cpp)
target_link_libraries(pxc_bench_statistics PUBLIC pxc_cuda pxc_oracles)

add_executable(pixelcrypt-bench
  age.cpp call_shapes.cpp child.cpp ciphers.cpp desktop.cpp first_start.cpp frames.cpp jpeg_clip.cpp jpeg_peer.cpp
  leakage.cpp leakage_trials.cpp limits.cpp main.cpp paper_tables.cpp plain_aes.cpp players.cpp run.cpp selection.cpp
  sizes.cpp video.cpp workload.cpp
  vault/async_signer.cpp vault/daemon_process.cpp vault/multi_buffer.cpp vault/neighbour.cpp vault/suite.cpp vault/workloads.cpp
  vulkan/mobile.cpp vulkan/paper_kernel.cpp vulkan/testbed.cpp vulkan/tune.cpp)
target_link_libraries(pixelcrypt-bench PRIVATE
  pxc_age_host pxc_app_common pxc_bench_statistics pxc_clock_hold pxc_vault_algorithms pxc_vault_client
  pxc_video_hardware pxc_video_oracles nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
add_dependencies(pixelcrypt-bench pixelcrypt-program pixelcrypt-provider pixelcrypt-vault)
# The study's unsafe shader is built only into the benchmark.
pixelcrypt_compile_shader(pixelcrypt-bench paper_ecb ${CMAKE_CURRENT_SOURCE_DIR}/vulkan/paper_ecb.comp)

if(has_cuda)
  target_sources(pixelcrypt-bench PRIVATE cuda/bare_transfer.cpp cuda/matrix_product.cpp cuda/nvjpeg.cpp cuda/stopwatch.cpp cuda/stopwatch.cu)
else()
  target_sources(pixelcrypt-bench PRIVATE cuda/not_built.cpp)
endif()

if(PIXELCRYPT_SHIELD)
  add_executable(pixelcrypt-bench-load shield/load.cpp)
  target_link_libraries(pixelcrypt-bench-load PRIVATE crypt)
  pixelcrypt_use_headers(pixelcrypt-bench-load pxc_vault_protocol)
  # The C++ runtime would only add its own start-up to each run.
  target_link_options(pixelcrypt-bench-load PRIVATE -static-libstdc++ -static-libgcc)
  pixelcrypt_without_sanitizer_runtime(pixelcrypt-bench-load)

  target_sources(pixelcrypt-bench PRIVATE shield/databases.cpp shield/runs.cpp shield/suite.cpp)
  target_compile_definitions(pixelcrypt-bench PRIVATE PIXELCRYPT_SHIELD)
  add_dependencies(pixelcrypt-bench pixelcrypt-bench-load pixelcrypt-shield)
endif()
