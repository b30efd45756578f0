# The format. It does no cryptography, so a device can do that instead. OpenSSL is here for base64.
pixelcrypt_add_layer(pxc_age STATIC
  armour.cpp base64.cpp bech32.cpp header.cpp identity_file.cpp input.cpp key_lines.cpp recipient.cpp source.cpp stanzas.cpp)
target_link_libraries(pxc_age PUBLIC pxc_key_file PRIVATE OpenSSL::Crypto)

# The cryptography, on the CPU.
pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET GLOBAL libsodium)
add_library(pxc_age_host STATIC host/aead.cpp host/file_key.cpp host/identities.cpp host/payload_cipher.cpp host/pipeline.cpp)
target_link_libraries(pxc_age_host PUBLIC pxc_age OpenSSL::Crypto PRIVATE PkgConfig::SODIUM)

# The cryptography, on a backend.
add_library(pxc_age_engine STATIC
  engine/keys.cpp engine/reader.cpp engine/slot.cpp engine/step_runner.cpp engine/steps.cpp engine/writer.cpp)
target_link_libraries(pxc_age_engine PUBLIC pxc_age pxc_engine PRIVATE PkgConfig::SODIUM)
