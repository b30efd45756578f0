// The header of an age v1 file (c2sp.org/age). Only one text stands for each header, so writing a header that
// was read gives back the bytes that its MAC covers.
#pragma once

#include <array>

#include "age/source.h"

namespace pxc::age {

constexpr std::string_view kMagic = "age-encryption.org/";
constexpr size_t kMaxStanzas = 4096;
constexpr size_t kMaxHeaderSize = 4 * kMiB;

constexpr size_t kFileKeySize = 16;
// The MAC is HMAC-SHA-256, under HKDF-SHA-256 of the file key with no salt and this info.
constexpr std::string_view kHeaderInfo = "header";
using HeaderMac = std::array<uint8_t, 32>;

struct Stanza {
  std::vector<std::string> arguments;  // the first is the type
  Bytes body;
};

struct Header {
  std::vector<Stanza> stanzas;
  HeaderMac mac{};
};

// Throws PXC_ERROR_LIMIT for more than kMaxStanzas.
void checkStanzaCount(size_t count);

// Throws PXC_ERROR_VERSION, PXC_ERROR_LIMIT, PXC_ERROR_TRUNCATED, or what failDamagedHeader does.
Header readHeader(BufferedSource& source);
// Returns the part of the header that the MAC covers.
std::string authenticatedText(const std::vector<Stanza>& stanzas);
std::string textOf(const Header& header);

// Throws PXC_ERROR_AUTHENTICATION: no age writes such a header, so it has been changed.
[[noreturn]] void failDamagedHeader(std::string_view cause);
[[noreturn]] void failLowOrderShare();
[[noreturn]] void failCutOffHeader();
[[noreturn]] void failWrongMac();

}  // namespace pxc::age
