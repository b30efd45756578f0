add_test_program(kernel_test.cpp scatter_test.cpp)

add_suites(kernel scatter ON cuda)
add_suites(scatter:names ON cpu)
add_script_test(ptx)

if(has_cuda)
  target_sources(cuda-tests PRIVATE age_test.cpp caller_test.cpp failure_test.cpp)
  target_link_libraries(cuda-tests PRIVATE pxc_age_host pxc_vault_cuda)
  add_suites(age caller ON cuda)
  # One leaves no memory for any other, and the other's faults can stall the whole GPU.
  add_suites(failure:exhaustion failure ON cuda OWNS_GPU)
endif()
