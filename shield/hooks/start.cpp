// The library's initialisation, which runs before any of the program's own code.
#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/prctl.h>

#include <algorithm>

#include "shield/hooks/libc.h"
#include "shield/hooks/lock.h"
#include "shield/hooks/process.h"
#include "shield/hooks/replacements.h"
#include "shield/pager/filters.h"
#include "shield/pager/pager.h"
#include "shield/pager/tasks.h"

namespace pxc::shield {
namespace {

uintptr_t firstArgument;

void readSettings(char** environment) {
  const char* entry = findEntry(environment, kSettingsPrefix);
  const std::optional<Settings> settings = Settings::decode(entry != nullptr ? entry : "");
  if (!settings)
    stopProgram(Text("PIXELCRYPT_SHIELD is missing or malformed; start the program with pixelcrypt-shield"));
  process().settings = *settings;
  process().id = sys(SYS_getpid);

  Dl_info self{};
  const std::string_view path = dladdr(&firstArgument, &self) != 0 ? self.dli_fname : "";
  if (!path.starts_with('/') || path.size() >= process().library.size())
    stopProgram(
        Text("the library was not preloaded by its whole path; start the program with pixelcrypt-shield"));
  std::ranges::copy(path, process().library.begin());
}

// The program's path is the last thing on the stack but for a null pointer.
uintptr_t endOfStack() {
  const std::string_view path = pointerAt<char>(getauxval(AT_EXECFN));
  return pageFrom(addressOf(path.end()) + 1 + sizeof(void*));
}

void startPager() {
  const Settings& settings = process().settings;
  // While a range is briefly unregistered, khugepaged could fill the holes of its sealed pages with zeros.
  must(sys(SYS_prctl, PR_SET_THP_DISABLE, 1), "turn huge pages off");
  placeArenas();
  VaultLink link;
  Text failure = link.connect(settings, nullptr);
  if (failure.empty()) failure = link.enrol(nullptr);
  if (!failure.empty()) stopProgram(failure);
  pager().prepare(settings, link);
  installGuardFilters(pager().seesPinnedPages());
  if (settings.shieldsStacks) pager().mappings().shieldMainStack(pageOf(firstArgument), endOfStack());
  pager().launch();
}

[[gnu::constructor]] void startShield(int /*count*/, char** arguments, char** environment) {
  readSettings(environment);
  firstArgument = addressOf(arguments[0] != nullptr ? arguments[0] : environment[0]);
  libc::find();
  useClock(reinterpret_cast<decltype(&clock_gettime)>(libc::symbol("clock_gettime")));
  const MappingLock lock;
  replaceLibcFunctions();
  runOnOwnStack(startPager);
}

}  // namespace
}  // namespace pxc::shield
