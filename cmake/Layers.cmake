# The build holds the layers. The project's root is on no include path: a target sees its own folder, and the folders of
# the targets that it links.

# Lets the targets, and those that link them, include the current folder's files by their paths from the root.
function(pixelcrypt_own_folder)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(REPLACE / - name ${folder})
  set(view ${PROJECT_BINARY_DIR}/layers/${name})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${view}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/${folder} SYMBOLIC)
  foreach(target IN LISTS ARGN)
    set_property(TARGET ${target} APPEND PROPERTY INCLUDE_DIRECTORIES ${view})
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${view})
  endforeach()
endfunction()

# Takes the arguments of add_library.
function(pixelcrypt_add_layer target)
  add_library(${target} ${ARGN})
  pixelcrypt_own_folder(${target})
endfunction()

# Lets a target include a layer's headers without linking it.
function(pixelcrypt_use_headers target layer)
  target_include_directories(${target} PUBLIC $<TARGET_PROPERTY:${layer},INTERFACE_INCLUDE_DIRECTORIES>)
endfunction()
