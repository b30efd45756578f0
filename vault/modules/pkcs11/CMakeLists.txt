# For its header alone.
pkg_check_modules(P11_KIT REQUIRED p11-kit-1)

add_vault_module(pixelcrypt-pkcs11
  boundary.cpp descriptions.cpp functions.cpp mechanisms.cpp object.cpp operations.cpp token.cpp)
target_compile_definitions(pixelcrypt-pkcs11 PRIVATE
  PIXELCRYPT_MAJOR=${PROJECT_VERSION_MAJOR} PIXELCRYPT_MINOR=${PROJECT_VERSION_MINOR})
target_include_directories(pixelcrypt-pkcs11 SYSTEM PRIVATE ${P11_KIT_INCLUDE_DIRS})
