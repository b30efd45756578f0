#include "age/host/identities.h"
#include "apps/common/output_file.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt/commands.h"
#include "base/key_file/key_file.h"
#include "base/key_file/secret_file.h"

namespace pxc::app {
namespace {

void writeKeyFile(const std::string& path, const Secret& text) {
  if (isStream(path)) fail(PXC_ERROR_ARGUMENT, "a key is written only to a file; name one");
  OutputFile output({.path = path,
                     .isPrivate = true,
                     .ifItExists = "a key file is never replaced, so choose another name"});
  output.write(text.view());
  output.commit();
  // O_DIRECT writes only whole blocks, so a file this short must pass through the cache.
  evictFromPageCache(output.file());
}

}  // namespace

void generateKey(const std::string& path, size_t bits) { writeKeyFile(path, generateKeyFile(bits / 8)); }

void generateIdentity(const std::string& path) {
  const age::NewIdentity identity = age::generateIdentity();
  writeKeyFile(path, identity.fileText);
  printLine("{}", age::textOf(identity.recipient));
}

}  // namespace pxc::app
