#include "age/input.h"

#include "age/armour.h"
#include "base/error.h"

namespace pxc::age {
namespace {

// Also holds for what is left of the marker in a file that was cut off.
bool isNext(BufferedSource& source, std::string_view marker) {
  return marker.starts_with(source.peek(marker.size()));
}

void checkStartsArmour(BufferedSource& source) {
  source.skipBlanks();
  if (!source.peek(1).empty() && isNext(source, "-----")) return;
  if (source.peek(2) == "\xff\xfe" || source.peek(3) == "\xef\xbb\xbf") {
    fail(PXC_ERROR_FORMAT,
         "the input starts with a byte-order mark, so an editor or PowerShell's > has rewritten it; if it is "
         "armoured, save it as ASCII");
  }
  fail(PXC_ERROR_FORMAT, "the input is not an age file: it starts with neither {}v1 nor armour", kMagic);
}

}  // namespace

Input::Input(Source source) : raw_(std::move(source)) {
  if (raw_.peek(1).empty()) fail(PXC_ERROR_TRUNCATED, "the input is empty, with not even a header");
  if (!isNext(raw_, kMagic)) {
    checkStartsArmour(raw_);
    decoded_.emplace(withoutArmour(raw_));
  }
  header_ = readHeader(binary());
  stanzas_ = knownStanzasOf(header_);
  if (read(nonce_) < nonce_.size()) failCutOffHeader();
  if (!decoded_) chunksOffset_ = raw_.position();
}

}  // namespace pxc::age
