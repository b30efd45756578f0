#include "media/cenc/key_index.h"

#include <fmt/ranges.h>

namespace pxc::media {
namespace {

// PlayReady's tools print a key id as a GUID in memory, whose first three fields are little-endian.
KeyId inGuidOrder(KeyId id) {
  std::reverse(id.begin(), id.begin() + 4);
  std::swap(id[4], id[5]);
  std::swap(id[6], id[7]);
  return id;
}

}  // namespace

KeyIndex::KeyIndex(const KeyFile& file) {
  for (size_t index = 0; index < file.keys().size(); ++index) {
    Bytes id = file.keys()[index].id;
    // A WebM file's id may have any length, and is padded or cut in the same way.
    if (!id.empty()) id.resize(sizeof(KeyId));
    entries_.emplace(toHex(id), Entry{index, file.keys()[index].secret.size()});
  }
}

const KeyIndex::Entry* KeyIndex::find(const KeyId& id) const {
  for (const KeyId& form : {id, inGuidOrder(id)}) {
    if (const auto found = entries_.find(toHex(form)); found != entries_.end()) return &found->second;
  }
  const auto& [firstId, first] = *entries_.begin();
  return firstId.empty() || (id == KeyId{} && entries_.size() == 1) ? &first : nullptr;
}

void KeyIndex::require(std::span<const KeyId> ids) const {
  std::vector<std::string> missing;
  for (const KeyId& id : ids) {
    const Entry* entry = find(id);
    if (entry == nullptr) missing.push_back(toHex(id));
    if (entry != nullptr && entry->size != kCencKeySize)
      fail(PXC_ERROR_KEY_SIZE, "the key for key id {} must have 128 bits", toHex(id));
  }
  if (missing.empty()) return;
  fail(PXC_ERROR_WRONG_KEY, "the video needs the {} {}, which the key file lacks",
       missing.size() == 1 ? "key with id" : "keys with ids", fmt::join(missing, " and "));
}

size_t KeyIndex::indexOf(const KeyId& id) const {
  const Entry* entry = find(id);
  if (entry == nullptr || entry->size != kCencKeySize) require({&id, 1});
  return entry->index;
}

}  // namespace pxc::media
