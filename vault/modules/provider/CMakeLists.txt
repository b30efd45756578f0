add_vault_module(pixelcrypt-provider
  asymmetric_cipher.cpp async_job.cpp decoder.cpp eddsa.cpp entry.cpp generation.cpp key.cpp key_exchange.cpp
  key_manager.cpp operation.cpp provider.cpp request_queue.cpp signature.cpp store_loader.cpp)
target_compile_definitions(pixelcrypt-provider PRIVATE PIXELCRYPT_VERSION="${PROJECT_VERSION}")
set_target_properties(pixelcrypt-provider PROPERTIES
  PREFIX "" OUTPUT_NAME pixelcrypt LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ossl-modules)
