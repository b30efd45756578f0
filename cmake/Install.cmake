# What `cmake --install` puts under its prefix. The package files find it wherever that is. Each component is a Debian package.

include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/pixelcrypt)
set(development COMPONENT libpixelcrypt-dev)

function(install_library target library description)
  install(TARGETS ${target} EXPORT pixelcrypt INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}
    LIBRARY COMPONENT lib${library}${PROJECT_VERSION_MAJOR} NAMELINK_COMPONENT libpixelcrypt-dev)
  file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${CMAKE_CURRENT_LIST_DIR}/pixelcrypt.pc.in ${library}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${library}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig ${development})
endfunction()

# With its man page and its completions, which it writes itself.
function(install_program target name component)
  install(TARGETS ${target} COMPONENT ${component})
  if(CMAKE_CROSSCOMPILING)
    return()
  endif()
  set(kinds man bash zsh fish)
  set(files man/man1/${name}.1 bash-completion/completions/${name} zsh/site-functions/_${name}
    fish/vendor_completions.d/${name}.fish)
  foreach(kind file IN ZIP_LISTS kinds files)
    set(output ${PROJECT_BINARY_DIR}/share/${file})
    cmake_path(GET file PARENT_PATH folder)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/${folder})
    add_custom_command(OUTPUT ${output} COMMAND ${target} --generate ${kind} >${output} DEPENDS ${target})
    install(FILES ${output} DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/${folder} COMPONENT ${component})
    list(APPEND outputs ${output})
  endforeach()
  add_custom_target(${name}-manual ALL DEPENDS ${outputs})
endfunction()

install_library(pixelcrypt pixelcrypt "Cryptography inside the GPU")
install_library(pixelcrypt-vault-client pixelcrypt-vault "The client of pixelcrypt's key service")
if(PIXELCRYPT_APPS)
  install_library(pixelcrypt-player pixelcrypt-player "Plays and writes protected video, inside the GPU")
endif()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/pixelcrypt TYPE INCLUDE ${development})
install(EXPORT pixelcrypt NAMESPACE pixelcrypt:: FILE pixelcrypt-config.cmake DESTINATION ${package_folder} ${development})
write_basic_package_version_file(pixelcrypt-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/pixelcrypt-config-version.cmake DESTINATION ${package_folder} ${development})

if(PROJECT_IS_TOP_LEVEL)
  install(FILES CHANGELOG.md LICENSE NOTICE README.md TYPE DOC COMPONENT pixelcrypt-doc)
  install(DIRECTORY docs examples TYPE DOC COMPONENT pixelcrypt-doc PATTERN CMakeLists.txt EXCLUDE)
endif()

if(PIXELCRYPT_MODULES)
  install(TARGETS pixelcrypt-pkcs11 LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT pixelcrypt-vault)
  install(TARGETS pixelcrypt-provider LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/ossl-modules COMPONENT pixelcrypt-vault)
endif()

if(PIXELCRYPT_APPS)
  install_program(pixelcrypt-program pixelcrypt pixelcrypt)
  install_program(pixelcrypt-remote pixelcrypt-remote pixelcrypt)
  install_program(pixelcrypt-vault pixelcrypt-vault pixelcrypt-vault)
  install_program(pixelcrypt-bench pixelcrypt-bench pixelcrypt-bench)
  # The unit names the program by its whole path, and the prefix can change until now.
  install(CODE "
    cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX OUTPUT_VARIABLE program)
    cmake_path(APPEND program [[${CMAKE_INSTALL_BINDIR}]] pixelcrypt-vault)
    configure_file([[${PROJECT_SOURCE_DIR}/apps/pixelcrypt-vault/pixelcrypt-vault.service.in]]
      [[${PROJECT_BINARY_DIR}/pixelcrypt-vault.service]] @ONLY)" COMPONENT pixelcrypt-vault)
  install(FILES ${PROJECT_BINARY_DIR}/pixelcrypt-vault.service DESTINATION lib/systemd/system COMPONENT pixelcrypt-vault)
endif()

if(PIXELCRYPT_SHIELD)
  install_program(pixelcrypt-shield pixelcrypt-shield pixelcrypt-vault)
  install(TARGETS pixelcrypt-shield-library LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT pixelcrypt-vault)
  install(TARGETS pixelcrypt-bench-load COMPONENT pixelcrypt-bench)
endif()
