add_test_program(
  batch_test.cpp block_mode_test.cpp cipher_test.cpp key_test.cpp pipelined_transfer_test.cpp stream_test.cpp
  tag_test.cpp xts_test.cpp)

add_suites(block_mode cipher key stream ON cpu vk cuda gl/shader)
add_suites(cipher key stream ON gl/fixed)
add_suites(block_mode ON gl/fixed SLOW)
add_suites(block_mode cipher key stream ON gl/shader-es SLOW)
add_suites(block_mode cipher key stream ON gl/shader-es AS oldest ENV ${oldest_gl})
add_suites(batch stream:tags tag xts ON cpu vk cuda)
add_suites(cipher:nist ON cpu vk cuda ${gl_variants})
add_suites(tag:nist ON cpu cuda)
add_suites(tag:nist ON vk SLOW)
add_suites(batch batch:failure ON cpu/mock-gpu)
# GHASH has its table only where limits are not capped.
add_suites(batch ON vk/lane-tables AS rows ARGS "--test-case=messages of whole*")
add_suites(pipelined_transfer ON cpu/mock-gpu vk cuda)

set(capped AS capped ENV PIXELCRYPT_VK_LIMITS=minimum)
add_suites(key stream:tags tag ON vk/bitsliced vk/lane-tables ${capped})
add_suites(block_mode cipher stream xts ON vk/bitsliced vk/lane-tables ${capped} SLOW)
# Lane tables reuse a counter's first rounds only in larger groups.
add_suites(cipher ON vk/lane-tables AS counters ARGS "--test-case=CTR carries*")
add_suites(tag ON vk/lane-tables AS counters ARGS "--test-case=GCM carries*")
