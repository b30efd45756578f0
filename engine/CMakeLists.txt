pixelcrypt_add_layer(pxc_engine STATIC
  aes_schedule.cpp backend.cpp batch_pipeline.cpp block_stream.cpp cipher.cpp compute_agreement.cpp compute_backend.cpp host_keys.cpp pipelined_transfer.cpp
  plan.cpp runner.cpp self_test.cpp cpu/backend.cpp cpu/key_agreement.cpp)
target_link_libraries(pxc_engine PUBLIC pxc_host_crypto PRIVATE OpenSSL::Crypto)
