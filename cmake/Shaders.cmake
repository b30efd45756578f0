# Turns shaders into headers, each with one constant that is named after its file.

find_program(GLSLANG glslangValidator REQUIRED)
set(generated_folder ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated_folder}/shaders/gl)
file(GLOB_RECURSE shader_includes CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/shaders/*.glsl ${PROJECT_SOURCE_DIR}/engine/kernels/*.inc ${PROJECT_SOURCE_DIR}/codec/*.inc)

# jpeg_blocks gives kJpegBlocks.
function(pixelcrypt_constant_for name result)
  set(constant k)
  string(REPLACE "_" ";" words ${name})
  foreach(word IN LISTS words)
    string(SUBSTRING ${word} 0 1 initial)
    string(SUBSTRING ${word} 1 -1 rest)
    string(TOUPPER ${initial} initial)
    string(APPEND constant ${initial}${rest})
  endforeach()
  set(${result} ${constant} PARENT_SCOPE)
endfunction()

# Compiles SOURCE into "shaders/NAME.h", which holds an array such as kJpegBlocksSpirv. Further arguments go to glslang.
function(pixelcrypt_compile_shader target name source)
  target_include_directories(${target} SYSTEM PRIVATE ${generated_folder})
  pixelcrypt_constant_for(${name} constant)
  set(header ${generated_folder}/shaders/${name}.h)
  add_custom_command(
    OUTPUT ${header}
    COMMAND ${GLSLANG} --quiet --target-env vulkan1.1 -I${PROJECT_SOURCE_DIR} ${ARGN} --vn ${constant}Spirv -o ${header} ${source}
    DEPENDS ${source} ${shader_includes}
    VERBATIM)
  target_sources(${target} PRIVATE ${header})
endfunction()

# Compiles each shaders/FOLDER/NAME.comp.
function(pixelcrypt_add_shaders target folder)
  foreach(name IN LISTS ARGN)
    pixelcrypt_compile_shader(${target} ${name} ${PROJECT_SOURCE_DIR}/shaders/${folder}/${name}.comp)
  endforeach()
endfunction()

# Compiles each shaders/FOLDER/NAME.comp once for each AES core, as CORE_NAME, with that core's folder on the include path.
function(pixelcrypt_add_aes_shaders target folder)
  foreach(core lane_tables bitsliced)
    foreach(name IN LISTS ARGN)
      pixelcrypt_compile_shader(${target} ${core}_${name} ${PROJECT_SOURCE_DIR}/shaders/${folder}/${name}.comp
        -I${PROJECT_SOURCE_DIR}/shaders/cipher/${core})
    endforeach()
  endforeach()
endfunction()

# Embeds shaders/gl/NAME.frag or .vert in "shaders/gl/NAME.h", which holds its text, such as kAesGlsl.
function(pixelcrypt_embed_glsl target)
  target_include_directories(${target} SYSTEM PRIVATE ${generated_folder})
  set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedGlsl.cmake)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file STEM name)
    pixelcrypt_constant_for(${name} constant)
    set(header ${generated_folder}/shaders/gl/${name}.h)
    add_custom_command(
      OUTPUT ${header}
      COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DSOURCE=shaders/gl/${file} -DCONSTANT=${constant}Glsl
        -DHEADER=${header} -DGLSLANG=${GLSLANG} -P ${script}
      DEPENDS ${PROJECT_SOURCE_DIR}/shaders/gl/${file} ${shader_includes} ${script}
      VERBATIM)
    target_sources(${target} PRIVATE ${header})
  endforeach()
endfunction()
