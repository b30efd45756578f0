add_test_program(choice_test.cpp key_load_test.cpp misuse_test.cpp)

add_suites(choice ON gl)
add_suites(key_load ON cpu vk cuda)
add_suites(misuse ON cpu vk cuda ${gl_variants})
add_suites(misuse:tags ON cpu vk cuda)
add_suites(misuse ON gl/shader-es AS oldest ENV ${oldest_gl})
add_suites(misuse misuse:tags ON vk/bitsliced vk/lane-tables AS capped ENV PIXELCRYPT_VK_LIMITS=minimum)

add_executable(c-api-test c_api_test.c)
set_target_properties(c-api-test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(c-api-test PRIVATE pixelcrypt)
# No test may use or replace the user's own tuning.
add_labelled_test(api/c_api COMMAND c-api-test ENV PIXELCRYPT_TUNING_DIR=)
