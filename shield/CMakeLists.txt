# The library is loaded into arbitrary programs and runs where there is no heap, so it is built without
# libstdc++. Any use of libstdc++ fails to link, even a range check of string_view that only the optimiser removes.
set(freestanding -fno-exceptions -fno-rtti -fno-threadsafe-statics -U_GLIBCXX_ASSERTIONS $<$<CONFIG:Debug>:-O1>)

pixelcrypt_add_layer(pxc_shield_common OBJECT
  common/program_check.cpp common/settings.cpp common/system_call.cpp common/text.cpp)
pixelcrypt_use_headers(pxc_shield_common pxc_vault_protocol)
target_compile_options(pxc_shield_common PRIVATE ${freestanding})

add_library(pxc_shield_pager OBJECT
  pager/arenas.cpp pager/evictor.cpp pager/fault_queue.cpp pager/filters.cpp pager/frames.cpp pager/mailbox.cpp
  pager/mappings.cpp pager/page_table.cpp pager/pager.cpp pager/pages.cpp pager/regions.cpp pager/sentinel.cpp
  pager/statistics.cpp pager/stop.cpp pager/tasks.cpp pager/userfault.cpp pager/vault_link.cpp)
target_link_libraries(pxc_shield_pager PUBLIC pxc_shield_common)
target_compile_options(pxc_shield_pager PRIVATE ${freestanding})

add_library(pixelcrypt-shield-library MODULE
  hooks/exec.cpp hooks/file_io.cpp hooks/fork.cpp hooks/libc.cpp hooks/lock.cpp hooks/memory.cpp
  hooks/replacements.cpp hooks/start.cpp hooks/wrappers.cpp)
target_compile_options(pixelcrypt-shield-library PRIVATE ${freestanding})
target_link_libraries(pixelcrypt-shield-library PRIVATE pxc_shield_common pxc_shield_pager c gcc)
target_link_options(pixelcrypt-shield-library PRIVATE -nodefaultlibs
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,defs LINKER:-z,initfirst)
# The hooks replace libc's functions, and a unity build would inline them into the library's own libc calls.
set_target_properties(pixelcrypt-shield-library PROPERTIES OUTPUT_NAME pixelcrypt-shield UNITY_BUILD OFF)
pixelcrypt_without_sanitizer_runtime(pixelcrypt-shield-library pxc_shield_common pxc_shield_pager)
