# The library is loaded into other people's programs, and runs where there is no heap. So it does without
# libstdc++, and any use of that fails to link.
set(freestanding -fno-exceptions -fno-rtti -fno-threadsafe-statics -U_GLIBCXX_ASSERTIONS)

add_library(pxc_shield_base OBJECT base/program_check.cpp base/settings.cpp base/system_call.cpp base/text.cpp)
target_compile_options(pxc_shield_base PRIVATE ${freestanding})

add_library(pxc_shield_pager OBJECT
  pager/districts.cpp pager/fault_queue.cpp pager/filters.cpp pager/frames.cpp pager/mailbox.cpp pager/mappings.cpp
  pager/page_table.cpp pager/pager.cpp pager/pages.cpp pager/regions.cpp pager/remover.cpp pager/sentinel.cpp
  pager/statistics.cpp pager/stop.cpp pager/tasks.cpp pager/userfault.cpp pager/vault_link.cpp)
target_compile_options(pxc_shield_pager PRIVATE ${freestanding})

add_library(pixelcrypt-shield-library MODULE
  hooks/exec.cpp hooks/file_io.cpp hooks/fork.cpp hooks/libc.cpp hooks/memory.cpp hooks/replacements.cpp
  hooks/start.cpp hooks/turn.cpp hooks/wrappers.cpp)
target_compile_options(pixelcrypt-shield-library PRIVATE ${freestanding})
target_link_libraries(pixelcrypt-shield-library PRIVATE pxc_shield_base pxc_shield_pager)
target_link_options(pixelcrypt-shield-library PRIVATE -nodefaultlibs
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,defs LINKER:-z,initfirst)
target_link_libraries(pixelcrypt-shield-library PRIVATE c gcc)
set_target_properties(pixelcrypt-shield-library PROPERTIES OUTPUT_NAME pixelcrypt-shield)
pixelcrypt_without_sanitizer_runtime(pixelcrypt-shield-library pxc_shield_base pxc_shield_pager)
