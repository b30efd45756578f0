#include "shield/pager/arenas.h"

#include <sys/mman.h>

#include "shield/common/system_call.h"
#include "shield/pager/stop.h"

namespace pxc::shield {
namespace {

constexpr uintptr_t kMaxFramesSize = uintptr_t{4} << 40;

uintptr_t districtOffset = 0;

}  // namespace

void placeDistricts() {
  must(sys(SYS_getrandom, &districtOffset, sizeof districtOffset, 0), "draw a random address");
  districtOffset = pageOf(districtOffset % (kDistrictSize / 8));
}

uintptr_t startOf(District district) {
  return kFirstDistrict + static_cast<uintptr_t>(district) * kDistrictSize + districtOffset;
}

void extend(District district, uintptr_t fromSize, uintptr_t toSize) {
  const bool fits = toSize <= (district == District::Frames ? kMaxFramesSize : kDistrictSize);
  must(fits ? sys(SYS_mmap, startOf(district) + fromSize, toSize - fromSize, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0)
            : -ENOMEM,
       "find room for the sealed pages");
}

void discard(Range range) {
  if (sys(SYS_madvise, range.begin, range.size(), MADV_DONTNEED) != -EINVAL) return;
  // The program has locked all memory.
  sys(SYS_munlock, range.begin, range.size());
  sys(SYS_madvise, range.begin, range.size(), MADV_DONTNEED);
}

}  // namespace pxc::shield
