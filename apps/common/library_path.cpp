#include "apps/common/library_path.h"

#include <filesystem>

#include "base/error.h"

namespace pxc::app {

std::string libraryPath(const std::string& name) {
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  // Look in the installed location first, and then in the build tree.
  for (const char* toLibraries : {PIXELCRYPT_TO_LIBRARIES, "../lib"}) {
    std::string path = (folder / toLibraries / name).lexically_normal();
    if (std::filesystem::exists(path)) return path;
  }
  fail(PXC_ERROR_UNAVAILABLE, "{} is not in {}; install pixelcrypt again", name,
       (folder / PIXELCRYPT_TO_LIBRARIES).lexically_normal().native());
}

}  // namespace pxc::app
