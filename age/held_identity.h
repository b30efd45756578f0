// An identity whose private key another process holds, and never gives out.
#pragma once

#include "age/stanzas.h"
#include "base/owned.h"

namespace pxc::age {

// It is thread-safe.
class HeldIdentity : public NonCopyable {
 public:
  virtual Recipient recipient() const = 0;
  // Has the holder open the first stanza that is for this identity, and wrap its file key for `next`. Returns
  // nothing if none is.
  virtual std::optional<X25519Stanza> rewrap(std::span<const X25519Stanza> stanzas,
                                             const Recipient& next) const = 0;
};

}  // namespace pxc::age
