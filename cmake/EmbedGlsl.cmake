# A script: writes SOURCE, with its includes in place, into HEADER as the string CONSTANT. Drivers differ in what
# they let pass, so the reference compiler first reads it as each version that it will be compiled as.

file(READ ${ROOT}/${SOURCE} text)
while(text MATCHES "#include \"([^\"]+)\"")
  file(READ ${ROOT}/${CMAKE_MATCH_1} included)
  string(REPLACE "${CMAKE_MATCH_0}" "${included}" text "${text}")
endwhile()

cmake_path(GET SOURCE EXTENSION stage)
foreach(version "330 core" "300 es")
  file(WRITE ${HEADER}${stage} "#version ${version}\n${text}")
  execute_process(COMMAND ${GLSLANG} --quiet -l -DDECRYPTING=true -DCOUNTING=true -DCHAINED=true ${HEADER}${stage}
    COMMAND_ERROR_IS_FATAL ANY)
endforeach()

file(WRITE ${HEADER} "#pragma once\nconstexpr const char* ${CONSTANT} = R\"glsl(${text})glsl\";\n")
