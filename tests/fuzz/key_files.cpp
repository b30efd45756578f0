// libFuzzer's target for the reader of key files. scripts/fuzz builds and runs it.
#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "base/key_file/key_file.h"

namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

std::string inHex(const pxc::KeyFile& file) {
  std::string text;
  for (const auto& [id, secret] : file.keys()) text += pxc::toHex(id) + ":" + pxc::toHex(secret) + "\n";
  return text;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const pxc::ByteView contents(data, std::min(size, pxc::kMaxKeyFileSize));
  std::optional<pxc::KeyFile> file;
  try {
    file = pxc::KeyFile::parse(contents);
  } catch (const pxc::Error& error) {
    require(error.status() == PXC_ERROR_WRONG_KEY);
    return 0;
  }
  const std::string keys = inHex(*file);
  require(keys == inHex(pxc::KeyFile::parse(pxc::viewOf(keys))));
  const bool isText =
      std::ranges::all_of(contents, [](uint8_t c) { return c == '\n' || (c >= ' ' && c <= '~'); });
  require(!isText || !std::ranges::equal(contents, file->keys().at(0).secret));
  return 0;
}
