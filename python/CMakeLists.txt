# The Python package. pip builds it as a wheel, and any other build that has the tests' environment puts it in package/.

if(NOT SKBUILD)
  set(PIXELCRYPT_PYTHON ${PROJECT_SOURCE_DIR}/build/python-environment/bin/python CACHE FILEPATH
    "A Python with nanobind and the tests' packages, as scripts/python-environment makes")
  # A sanitizer's runtime would have to be in the interpreter.
  if(NOT EXISTS ${PIXELCRYPT_PYTHON} OR PIXELCRYPT_SANITIZERS)
    return()
  endif()
  set(Python_EXECUTABLE ${PIXELCRYPT_PYTHON})
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(pixelcrypt-python STABLE_ABI PROTECT_STACK NB_SUPPRESS_WARNINGS NB_DOMAIN pixelcrypt
  native/buffers.cpp native/files.cpp native/module.cpp native/shutdown.cpp)
pixelcrypt_own_folder(pixelcrypt-python)
target_link_libraries(pixelcrypt-python PRIVATE pxc_api_engines OpenSSL::Crypto)
target_compile_definitions(pixelcrypt-python PRIVATE PIXELCRYPT_VERSION="${PROJECT_VERSION}")
# The process may have another OpenSSL, and torch has another CUDA runtime.
target_link_options(pixelcrypt-python PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map)
set(package ${CMAKE_CURRENT_BINARY_DIR}/package/pixelcrypt)
set_target_properties(pixelcrypt-python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})

# nanobind's own library is not ours to warn about, and its files cannot be compiled as one.
get_directory_property(libraries BUILDSYSTEM_TARGETS)
list(REMOVE_ITEM libraries pixelcrypt-python)
set_target_properties(${libraries} PROPERTIES UNITY_BUILD OFF)
target_compile_options(${libraries} PRIVATE -w)

if(SKBUILD)
  if(OPENSSL_CRYPTO_LIBRARY MATCHES "[.]a$")
    target_compile_definitions(pixelcrypt-python PRIVATE PIXELCRYPT_OWN_OPENSSL)
  endif()
  install(TARGETS pixelcrypt-python LIBRARY DESTINATION pixelcrypt)
  # These are compiled in, and their terms must go with the binary.
  foreach(name libfmt-dev libsodium-dev libssl-dev rapidjson-dev)
    file(REAL_PATH /usr/share/doc/${name}/copyright terms)
    install(FILES ${terms} DESTINATION ${SKBUILD_METADATA_DIR}/licenses RENAME ${name} OPTIONAL)
  endforeach()
  file(GLOB terms ${nanobind_DIR}/../../nanobind-*.dist-info/licenses/LICENSE)
  install(FILES ${terms} DESTINATION ${SKBUILD_METADATA_DIR}/licenses RENAME nanobind)
else()
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/pixelcrypt pixelcrypt/*.py*)
  file(MAKE_DIRECTORY ${package})
  foreach(source IN LISTS sources)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/pixelcrypt/${source} ${package}/${source} SYMBOLIC)
  endforeach()
endif()
