// ASCII armour: strict PEM (RFC 7468) around a whole age file.
#pragma once

#include "age/source.h"

namespace pxc::age {

constexpr std::string_view kArmourBegin = "-----BEGIN AGE ENCRYPTED FILE-----";

// Returns a source of the bytes within the armour, whose first line is next in `text`. Lines may end in CRLF,
// and only white space may follow. It throws PXC_ERROR_TRUNCATED, or PXC_ERROR_AUTHENTICATION for any other
// fault. `text` must outlive it.
Source withoutArmour(BufferedSource& text);

class ArmourWriter {
 public:
  explicit ArmourWriter(Sink sink);

  // Holds back a short file until it is whole, so that it does not mix with what is typed at a terminal.
  void write(ByteView bytes);
  void finish();

 private:
  void encode(size_t size);

  Sink sink_;
  Bytes pending_;
  std::string text_;
};

}  // namespace pxc::age
