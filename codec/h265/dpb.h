// The decoded picture buffer: keeps the pictures of each reference picture set (8.3.2), each in a slot of the
// decoder.
#pragma once

#include "codec/h265/reference_sets.h"

namespace pxc::h265 {

class Dpb {
 public:
  // Fills in the picture's references and its own slot, and then stores it. A lost reference shares the slot
  // of the nearest picture in output order. Returns true if a reference is newly found to be lost.
  bool add(CodedPicture& picture, std::span<const SetEntry> set);

 private:
  struct Stored {
    Reference reference;
    bool isLost = false;
  };

  std::optional<Stored> find(const SetEntry& entry) const;
  Stored standInFor(const SetEntry& entry) const;

  std::vector<Stored> stored_;
};

}  // namespace pxc::h265
