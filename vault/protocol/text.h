// Keeps names and messages safe for a terminal or a log. It needs no library.
#pragma once

#include <pixelcrypt/vault.h>

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

namespace pxc::vault {

constexpr bool isKeyName(std::string_view name) {
  constexpr std::string_view kAllowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-";
  return !name.empty() && name.size() <= PXC_VAULT_MAX_NAME && name[0] != '-' && name[0] != '.' &&
         name.find_first_not_of(kAllowed) == std::string_view::npos;
}

// Another user's key is named OWNER/NAME.
constexpr char kOwnerSeparator = '/';

constexpr std::string_view withoutOwner(std::string_view name) {
  return name.substr(name.find(kOwnerSeparator) + 1);
}

// Replaces all but printable ASCII with '?', since a library cannot know how its messages will be shown.
inline void makePlain(std::span<char> text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, '?');
}

// A zero-terminated message. It needs no heap, since it may be reporting that the heap is exhausted.
using PlainMessage = std::array<char, 1024>;

inline PlainMessage plainMessageOf(std::string_view text) {
  PlainMessage message{};
  makePlain({message.data(), text.copy(message.data(), message.size() - 1)});
  return message;
}

}  // namespace pxc::vault
