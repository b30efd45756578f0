add_script_test(broken-nvcc)
add_script_test(layers)
add_script_test(suites)
