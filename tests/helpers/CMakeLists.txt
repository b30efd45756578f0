# Programs and libraries that the tests run or preload.

function(add_helper name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE pxc_test_headers ${ARGN})
endfunction()

add_helper(age-holder age_holder.cpp pxc_api)
add_helper(fragile-vault fragile_gpu.cpp pxc_vault_program)
add_helper(harness-subject harness_subject.cpp pxc_test_support)
add_helper(host-player host_player.cpp pxc_host_decoders pxc_key_file)
add_helper(stand-in-player stand_in_player.cpp pxc_host_decoders pxc_main)
add_helper(texture-holder texture_holder.cpp pxc_api pxc_key_file)
add_helper(vault-user vault_user.c pxc_vault_client)
set_target_properties(vault-user PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)

add_library(seed-spy MODULE seed_spy.c)
set_target_properties(seed-spy PROPERTIES C_VISIBILITY_PRESET default)

if(PIXELCRYPT_SHIELD)
  add_helper(copier copier.cpp)
  add_helper(marker-holder marker_holder.cpp)
  pixelcrypt_without_sanitizer_runtime(copier marker-holder)
endif()
# Where their secrets lie depends on how they are compiled, which should be as the programs are.
foreach(target age-holder host-player marker-holder texture-holder)
  if(TARGET ${target} AND NOT PIXELCRYPT_SANITIZERS)
    target_compile_options(${target} PRIVATE -O3)
  endif()
endforeach()
