# pytest runs once for each device, since most of its time goes on importing torch.
set(pytest COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pytest.sh ${PROJECT_BINARY_DIR})
set(python "")
if(TARGET pixelcrypt-python)
  set(python ${PIXELCRYPT_PYTHON})
endif()

foreach(backend cpu cuda)
  set(options ENV PIXELCRYPT_TEST_PYTHON=${python} PIXELCRYPT_TEST_BACKEND=${backend} LABELS on-${backend})
  add_labelled_test(python/suite.${backend} ${pytest} -m "not slow" ${options} COST 40)
  add_labelled_test(python/suite+slow.${backend} ${pytest} -m slow ${options} SLOW)
endforeach()
add_script_test(git-url ENV PIXELCRYPT_TEST_PYTHON=${python} COST 40)
add_script_test(wheel ENV PIXELCRYPT_TEST_PYTHON=${python} SLOW PROPERTIES PROCESSORS 2)
