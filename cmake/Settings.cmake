# Compiler settings for every target.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

include_directories(${PROJECT_SOURCE_DIR}/include)

# Designated initialisers leave the other fields zero on purpose.
set(warnings -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers)
if(PIXELCRYPT_WERROR)
  list(APPEND warnings -Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${warnings};-fstack-protector-strong>")
add_compile_definitions($<$<COMPILE_LANGUAGE:CXX>:_GLIBCXX_ASSERTIONS>)

# Lazy binding saves the vector registers, and any secret in them, on the stack.
add_link_options(LINKER:-z,now LINKER:-z,relro LINKER:--as-needed)

if(PIXELCRYPT_SANITIZERS)
  set(sanitizing -fsanitize=${PIXELCRYPT_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer -O1 -g1)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${sanitizing}>")
  add_link_options(-fsanitize=${PIXELCRYPT_SANITIZERS})
endif()

# For code that is preloaded or shielded, where a sanitizer's runtime cannot live. Undefined behaviour traps instead.
function(pixelcrypt_without_sanitizer_runtime)
  if(NOT PIXELCRYPT_SANITIZERS)
    return()
  endif()
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE -fno-sanitize=all -fsanitize=undefined -fsanitize-undefined-trap-on-error)
    target_link_options(${target} PRIVATE -fno-sanitize=all)
  endforeach()
endfunction()
