# For its header alone.
pkg_check_modules(P11_KIT REQUIRED p11-kit-1)

add_vault_module(pixelcrypt-pkcs11
  attributes.cpp boundary.cpp ciphers.cpp creation.cpp crypto_functions.cpp curves.cpp der.cpp descriptions.cpp
  functions.cpp mechanisms.cpp object.cpp object_functions.cpp object_table.cpp operations.cpp public_operations.cpp
  saved_digests.cpp schema.cpp secret_key_functions.cpp secret_keys.cpp token.cpp token_objects.cpp)
target_link_libraries(pixelcrypt-pkcs11 PRIVATE pxc_vault_keys)
target_compile_definitions(pixelcrypt-pkcs11 PRIVATE
  PIXELCRYPT_MAJOR=${PROJECT_VERSION_MAJOR} PIXELCRYPT_MINOR=${PROJECT_VERSION_MINOR})
target_include_directories(pixelcrypt-pkcs11 SYSTEM PRIVATE ${P11_KIT_INCLUDE_DIRS})
