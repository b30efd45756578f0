// An age file, armoured or not, that has been read up to its first chunk.
#pragma once

#include "age/stanzas.h"
#include "base/owned.h"

namespace pxc::age {

class Input : public NonCopyable {
 public:
  // Throws PXC_ERROR_FORMAT if it is not an age file, and otherwise as the armour, header and stanzas do.
  explicit Input(Source source);

  const Header& header() const { return header_; }
  const KnownStanzas& stanzas() const { return stanzas_; }
  const PayloadNonce& nonce() const { return nonce_; }
  // Where the first chunk starts in the source. Chunks in armour have no such place.
  std::optional<uint64_t> chunksOffset() const { return chunksOffset_; }
  // Reads on through the chunks, as a Source does.
  size_t read(MutableBytes to) { return binary().read(to); }

 private:
  BufferedSource& binary() { return decoded_ ? *decoded_ : raw_; }

  BufferedSource raw_;
  std::optional<BufferedSource> decoded_;
  Header header_;
  KnownStanzas stanzas_;
  PayloadNonce nonce_{};
  std::optional<uint64_t> chunksOffset_;
};

}  // namespace pxc::age
