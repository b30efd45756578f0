# Debian packages, one for each component of Install.cmake. dpkg-shlibdeps finds the libraries that are linked, and
# this names those that are loaded at run time.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The pixelcrypt authors" CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Cryptography inside the GPU")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
# So that the systemd unit is told the prefix, and not the folder in which the package is put together.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

file(READ NOTICE notice)
file(WRITE ${PROJECT_BINARY_DIR}/copyright "${notice}\nOn Debian, the licence is in /usr/share/common-licenses/Apache-2.0.\n")
# These are compiled in, and their terms must go with the binaries.
foreach(package libcli11-dev libvulkan-volk-dev nlohmann-json3-dev rapidjson-dev)
  if(EXISTS /usr/share/doc/${package}/copyright)
    file(READ /usr/share/doc/${package}/copyright terms)
    file(APPEND ${PROJECT_BINARY_DIR}/copyright "\nFrom ${package}:\n\n${terms}")
  endif()
endforeach()

macro(add_package name section description)
  cmake_parse_arguments(package "" "DEPENDS;RECOMMENDS" "" ${ARGN})
  string(TOUPPER ${name} component)
  set(CPACK_DEBIAN_${component}_PACKAGE_NAME ${name})
  set(CPACK_DEBIAN_${component}_PACKAGE_SECTION ${section})
  set(CPACK_DEBIAN_${component}_DESCRIPTION "${description}")
  set(CPACK_DEBIAN_${component}_PACKAGE_DEPENDS "${package_DEPENDS}")
  set(CPACK_DEBIAN_${component}_PACKAGE_RECOMMENDS "${package_RECOMMENDS}")
  list(APPEND CPACK_COMPONENTS_ALL ${name})
endmacro()

set(library libpixelcrypt${PROJECT_VERSION_MAJOR})
set(client libpixelcrypt-vault${PROJECT_VERSION_MAJOR})
set(player libpixelcrypt-player${PROJECT_VERSION_MAJOR})
set(same "(= ${PROJECT_VERSION})")
set(drivers "mesa-vulkan-drivers | vulkan-icd")
set(opengl "libegl1, libgl1, libgles2")

add_package(${library} libs "The library of ciphers and sealed frames." RECOMMENDS "libvulkan1, ${drivers}, ${opengl}")
add_package(${client} libs "The client library of the key vault.")
add_package(${player} libs "The library that plays and writes protected video."
  DEPENDS "libvulkan1, ${drivers}" RECOMMENDS fonts-dejavu-core)
add_package(libpixelcrypt-dev libdevel "Headers, and files for CMake and pkg-config."
  DEPENDS "${library} ${same}, ${client} ${same}, ${player} ${same}, libvulkan-dev")
add_package(pixelcrypt-doc doc "The manual and the examples.")
set(CPACK_DEBIAN_PIXELCRYPT-DOC_PACKAGE_ARCHITECTURE all)
add_package(pixelcrypt video "The secure video player, the cipher command and the remote desktop."
  DEPENDS "libvulkan1, ${drivers}" RECOMMENDS "${opengl}, fonts-dejavu-core, pixelcrypt-doc")
add_package(pixelcrypt-vault admin "The key vault, its modules for OpenSSL and PKCS#11, and the memory shield."
  RECOMMENDS pixelcrypt-doc)
add_package(pixelcrypt-bench utils "The benchmark."
  DEPENDS "pixelcrypt-vault ${same}, openssl" RECOMMENDS "libvulkan1, ${drivers}, ${opengl}")

# What lets other packages depend on the libraries. CPack's own way would warn of each module.
foreach(name libpixelcrypt libpixelcrypt-player libpixelcrypt-vault)
  set(package ${name}${PROJECT_VERSION_MAJOR})
  set(control ${PROJECT_BINARY_DIR}/control/${package})
  file(WRITE ${control}/shlibs "${name} ${PROJECT_VERSION_MAJOR} ${package} (>= ${PROJECT_VERSION})\n")
  file(WRITE ${control}/triggers "activate-noawait ldconfig\n")
  string(TOUPPER ${package} component)
  set(CPACK_DEBIAN_${component}_PACKAGE_CONTROL_EXTRA ${control}/shlibs ${control}/triggers)
endforeach()

pkg_get_variable(CPACK_PIXELCRYPT_OPENSSL_MODULES libcrypto modulesdir)
set(CPACK_PIXELCRYPT_PROVIDER /usr/${CMAKE_INSTALL_LIBDIR}/ossl-modules/pixelcrypt.so)
set(CPACK_PIXELCRYPT_COPYRIGHT ${PROJECT_BINARY_DIR}/copyright)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake)

include(CPack)
