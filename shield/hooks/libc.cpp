#include "shield/hooks/libc.h"

#include <link.h>
#include <sys/mman.h>

#include <cstring>
#include <span>

#include "shield/common/system_call.h"
#include "shield/pager/stop.h"

namespace pxc::shield::libc {
namespace {

struct Image {
  uintptr_t base;
  Range code;
  const uint32_t* hashTable;
  const Elf64_Sym* symbols;
  const char* names;
};

Image image;

void readDynamicSection(const Elf64_Dyn* entry) {
  for (; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_GNU_HASH) image.hashTable = pointerAt<uint32_t>(entry->d_un.d_ptr);
    if (entry->d_tag == DT_SYMTAB) image.symbols = pointerAt<Elf64_Sym>(entry->d_un.d_ptr);
    if (entry->d_tag == DT_STRTAB) image.names = pointerAt<char>(entry->d_un.d_ptr);
  }
}

int noteIfLibc(dl_phdr_info* object, size_t /*size*/, void* /*context*/) {
  if (!std::string_view(object->dlpi_name).ends_with("/libc.so.6")) return 0;
  image.base = object->dlpi_addr;
  for (const Elf64_Phdr& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    const uintptr_t address = image.base + segment.p_vaddr;
    if (segment.p_type == PT_DYNAMIC) readDynamicSection(pointerAt<Elf64_Dyn>(address));
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0)
      image.code = Range::around(address, segment.p_memsz);
  }
  return 1;
}

// Searches the GNU hash table directly. dlsym would need a handle, and dlopen would initialise malloc too
// early.
const Elf64_Sym& lookUp(const char* name) {
  uint32_t hash = 5381;
  for (const char letter : std::string_view(name)) hash = hash * 33 + static_cast<uint8_t>(letter);
  const uint32_t bucketCount = image.hashTable[0];
  const uint32_t firstHashed = image.hashTable[1];
  const uint32_t* buckets = image.hashTable + 4 + 2 * size_t{image.hashTable[2]};
  const uint32_t* chain = buckets + bucketCount;
  for (uint32_t index = buckets[hash % bucketCount]; index >= firstHashed; ++index) {
    if (std::strcmp(name, image.names + image.symbols[index].st_name) == 0) return image.symbols[index];
    if (chain[index - firstHashed] % 2 != 0) break;
  }
  stopProgram(Text("the C library has no ", name, "; the shield needs glibc 2.34 or later"));
}

void protectCode(int protection) {
  must(sys(SYS_mprotect, image.code.begin, image.code.size(), protection),
       "patch the C library, which SELinux or MemoryDenyWriteExecute may forbid");
}

}  // namespace

void find() {
  dl_iterate_phdr(noteIfLibc, nullptr);
  if (image.hashTable == nullptr) stopProgram(Text("the program does not use glibc 2.34 or later"));
}

bool holdsCodeAt(const void* address) { return image.code.contains(addressOf(address)); }

void* symbol(const char* name) { return pointerAt(image.base + lookUp(name).st_value); }

void applyPatches(std::initializer_list<Patch> patches) {
  struct [[gnu::packed]] Jump {
    std::array<uint8_t, 2> moveToR11{0x49, 0xbb};
    uint64_t target;
    std::array<uint8_t, 3> jumpToR11{0x41, 0xff, 0xe3};
  };
  protectCode(PROT_READ | PROT_WRITE | PROT_EXEC);
  for (const Patch& patch : patches) {
    if (lookUp(patch.name).st_size < sizeof(Jump))
      stopProgram(Text("the C library's ", patch.name, " is too short to patch"));
    const Jump jump{.target = patch.replacement};
    std::memcpy(symbol(patch.name), &jump, sizeof jump);
  }
  protectCode(PROT_READ | PROT_EXEC);
}

long resultOf(long result) {
  constexpr long kMaxErrno = 4095;
  if (result >= 0 || result < -kMaxErrno) return result;
  errno = static_cast<int>(-result);
  return -1;
}

}  // namespace pxc::shield::libc
