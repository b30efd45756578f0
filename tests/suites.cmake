# How tests are registered. A test is named SUITE[+VARIATION].DEVICE, and a suite after its file.

include(${CMAKE_CURRENT_LIST_DIR}/sanitizers.cmake)

# Without its cache, llvmpipe would spend five seconds compiling each time that a test starts a program.
set(shader_cache MESA_SHADER_CACHE_DISABLE=false MESA_SHADER_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/shader-cache)
set(validation VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
  VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT)
set(gl_variants gl/shader gl/shader-es gl/fixed)
# Mesa can pose as the oldest driver that the shader variant is for. Others ignore these settings.
set(oldest_gl MESA_GL_VERSION_OVERRIDE=3.3 MESA_GLES_VERSION_OVERRIDE=3.0
  "MESA_EXTENSION_OVERRIDE=-GL_ARB_buffer_storage -GL_EXT_buffer_storage -GL_ARB_viewport_array -GL_OES_viewport_array")

# Makes FOLDER-tests of the sources, which the folder's suites then run in.
macro(add_test_program)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME test_folder)
  set(test_program ${test_folder}-tests)
  add_executable(${test_program} ${ARGN})
  target_link_libraries(${test_program} PRIVATE pxc_test_support)
  pixelcrypt_reuse_headers(pxc_test_precompiled ${test_program})
endmacro()

# Registers NAME, with its first folder as a label. The options are:
#   SLOW          labels it "slow", which leaves it to scripts/check-release
#   SERIAL        runs it alone
#   COST seconds  starts it before the shorter ones
#   ENV ..., PROPERTIES ...
function(add_labelled_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "SLOW;SERIAL" COST "COMMAND;ENV;LABELS;PROPERTIES")
  string(REGEX MATCH "^[^/]+" folder ${name})
  list(APPEND test_LABELS ${folder})
  if(test_SLOW)
    list(APPEND test_LABELS slow)
  endif()
  add_test(NAME ${name} COMMAND ${test_COMMAND})
  set_tests_properties(${name} PROPERTIES LABELS "${test_LABELS}" ENVIRONMENT "${shader_cache};${test_ENV}"
    RUN_SERIAL ${test_SERIAL} SKIP_RETURN_CODE 77 TIMEOUT 1200 ${test_PROPERTIES})
  if(test_COST)
    set_tests_properties(${name} PROPERTIES COST ${test_COST})
  endif()
  if(PIXELCRYPT_SANITIZERS)
    adapt_to_sanitizers(${name})
  endif()
endfunction()

# Runs each of the folder's suites on each BACKEND or BACKEND/VARIANT that follows ON, and labels it on-BACKEND. Any word
# from the validation layer fails it, and so does a GL debug message of high severity. Beyond those above, the options are:
#   AS variation     tells this run of the suite from another
#   ARGS ...         go to doctest
#   SLOW_CASES a,b   leaves the cases that match to a second test, which is slow
#   OWNS_GPU         runs it alone if it is on cuda
#   NO_COMPLAINTS    leaves the drivers' messages to the test
function(add_suites)
  cmake_parse_arguments(PARSE_ARGV 0 suite "SLOW;SERIAL;OWNS_GPU;NO_COMPLAINTS" "AS;COST;SLOW_CASES" "ON;ARGS;ENV;PROPERTIES")
  if(suite_SLOW_CASES)
    set(rest ${ARGN})
    list(REMOVE_ITEM rest SLOW_CASES "${suite_SLOW_CASES}")
    string(JOIN + slow_variation ${suite_AS} slow)
    add_suites(${rest} ARGS "--test-case-exclude=${suite_SLOW_CASES}")
    add_suites(${rest} ARGS "--test-case=${suite_SLOW_CASES}" SLOW AS ${slow_variation})
    return()
  endif()
  if(suite_AS)
    set(variation +${suite_AS})
  endif()
  if(NOT suite_NO_COMPLAINTS)
    list(APPEND suite_PROPERTIES FAIL_REGULAR_EXPRESSION "Validation (Error|Warning|Performance)|OpenGL, high severity")
  endif()
  foreach(suite IN LISTS suite_UNPARSED_ARGUMENTS)
    set(suite ${test_folder}/${suite})
    foreach(device IN LISTS suite_ON)
      string(REGEX MATCH "([^/]+)/?(.*)" ignored ${device})
      set(backend ${CMAKE_MATCH_1})
      set(options COST ${suite_COST})
      if(suite_SLOW)
        list(APPEND options SLOW)
      endif()
      if(suite_SERIAL OR (suite_OWNS_GPU AND backend STREQUAL cuda))
        list(APPEND options SERIAL)
      endif()
      add_labelled_test(${suite}${variation}.${device} ${options} LABELS on-${backend}
        COMMAND ${test_program} --test-suite=${suite} ${suite_ARGS}
        ENV PIXELCRYPT_TEST_BACKEND=${backend} PIXELCRYPT_TEST_VARIANT=${CMAKE_MATCH_2} ${validation} PIXELCRYPT_GL_DEBUG=1
          ${suite_ENV}
        PROPERTIES ${suite_PROPERTIES})
    endforeach()
  endforeach()
endfunction()

# Runs the folder's NAME.sh on the build. It takes the options of add_labelled_test.
function(add_script_test name)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  add_labelled_test(${folder}/${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ${PROJECT_BINARY_DIR}
    ENV PIXELCRYPT_ALLOW_UNPROTECTED=1 ${ARGN})
endfunction()
