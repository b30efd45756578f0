# What is installed and packaged, as a stranger meets it. Installing writes the systemd unit in the build's folder.
add_test_program(install_test.cpp)
add_suites(install ON vk PROPERTIES RESOURCE_LOCK install)

foreach(name consumer-find-package manual)
  add_script_test(${name} PROPERTIES RESOURCE_LOCK install)
endforeach()
add_script_test(debian SLOW PROPERTIES RESOURCE_LOCK install)
add_script_test(consumer-fetch-content SLOW PROPERTIES PROCESSORS 2)
add_script_test(exports)
add_script_test(headers)
add_script_test(no-backends COST 40)
