# What `cmake --install` puts under its prefix. The package files find it wherever that is.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/pixelcrypt)
install(TARGETS pixelcrypt EXPORT pixelcrypt INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/pixelcrypt TYPE INCLUDE)
install(EXPORT pixelcrypt NAMESPACE pixelcrypt:: FILE pixelcrypt-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(pixelcrypt-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/pixelcrypt-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/pixelcrypt.pc.in pixelcrypt.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/pixelcrypt.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PIXELCRYPT_APPS)
  install(TARGETS pixelcrypt-bench pixelcrypt-program pixelcrypt-remote)
endif()
