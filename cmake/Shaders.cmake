# Compiles shaders/NAME.comp into "shaders/NAME.h", which holds an array: jpeg_blocks gives kJpegBlocksSpirv.

find_program(GLSLANG glslangValidator REQUIRED)

function(pixelcrypt_add_shaders target)
  set(generated ${PROJECT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${generated}/shaders)
  target_include_directories(${target} SYSTEM PRIVATE ${generated})
  foreach(name IN LISTS ARGN)
    set(variable k)
    string(REPLACE "_" ";" words ${name})
    foreach(word IN LISTS words)
      string(SUBSTRING ${word} 0 1 initial)
      string(SUBSTRING ${word} 1 -1 rest)
      string(TOUPPER ${initial} initial)
      string(APPEND variable ${initial}${rest})
    endforeach()

    set(source ${PROJECT_SOURCE_DIR}/shaders/${name}.comp)
    set(header ${generated}/shaders/${name}.h)
    file(GLOB included CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/*.glsl ${PROJECT_SOURCE_DIR}/core/kernel/*.inc)
    add_custom_command(
      OUTPUT ${header}
      COMMAND ${GLSLANG} --quiet --target-env vulkan1.1 -I${PROJECT_SOURCE_DIR} --vn ${variable}Spirv -o ${header} ${source}
      DEPENDS ${source} ${included}
      VERBATIM)
    target_sources(${target} PRIVATE ${header})
  endforeach()
endfunction()
