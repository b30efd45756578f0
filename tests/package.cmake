# What is installed and packaged, as a stranger meets it.

foreach(name consumer-fetch-content consumer-find-package debian exports headers manual)
  add_test(NAME package-${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/${name}.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(package-${name} PROPERTIES ENVIRONMENT "${shader_cache};PIXELCRYPT_ALLOW_UNPROTECTED=1"
    SKIP_RETURN_CODE 77 TIMEOUT 1200)
endforeach()
# Installing writes the systemd unit in the build's folder.
set_tests_properties(package-consumer-find-package package-debian package-manual install.vk vault-install.cpu
  PROPERTIES RESOURCE_LOCK install)
if(PIXELCRYPT_SHIELD)
  set_tests_properties(shield-install.cpu PROPERTIES RESOURCE_LOCK install)
endif()
set_tests_properties(package-consumer-fetch-content PROPERTIES PROCESSORS 2)
