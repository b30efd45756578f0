add_test_program(
  caller_test.cpp fault_test.cpp fixed_test.cpp texture_test.cpp)
target_link_libraries(gl-tests PRIVATE pxc_test_faults)

add_suites(caller texture texture:scan texture:scan-software ON gl)
add_suites(caller ON gl/shader-es AS oldest ENV ${oldest_gl})
add_suites(fixed ON gl/fixed)
add_suites(fixed:debug-is-on ON gl NO_COMPLAINTS
  PROPERTIES FAIL_REGULAR_EXPRESSION FAILURE PASS_REGULAR_EXPRESSION "OpenGL, high severity")
add_suites(fault:reset ON ${gl_variants})
# A call that is left out makes later ones wrong, which the driver reports.
add_suites(fault ON ${gl_variants} NO_COMPLAINTS)
