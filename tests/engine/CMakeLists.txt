add_test_program(
  batch_test.cpp block_mode_test.cpp cipher_test.cpp key_test.cpp pipelined_transfer_test.cpp stream_test.cpp
  tag_test.cpp xts_test.cpp)

set(on_every_backend block_mode cipher key stream)
set(authenticated stream:tags tag)
add_suites(${on_every_backend} cipher:nist ON cpu vk cuda ${gl_variants})
add_suites(${authenticated} batch tag:nist xts ON cpu vk cuda)
add_suites(batch ON cpu/mock-gpu)
add_suites(pipelined_transfer ON cpu/mock-gpu vk cuda)

add_suites(${on_every_backend} ON gl/shader-es AS oldest ENV ${oldest_gl})

add_suites(${on_every_backend} ${authenticated} xts ON vk/bitsliced AS capped ENV PIXELCRYPT_VK_LIMITS=minimum)
# These take llvmpipe half a minute, on host code that the variants share.
add_suites(${on_every_backend} ${authenticated} xts ON vk/lane-tables AS capped ENV PIXELCRYPT_VK_LIMITS=minimum
  ARGS "--test-case-exclude=host data longer*,a message beyond*")
# Lane tables reuse a counter's first rounds only in larger groups.
add_suites(cipher ON vk/lane-tables AS counters ARGS "--test-case=CTR carries*")
add_suites(tag ON vk/lane-tables AS counters ARGS "--test-case=GCM carries*")
