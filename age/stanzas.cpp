#include "age/stanzas.h"

#include <algorithm>
#include <charconv>
#include <set>

#include "age/base64.h"
#include "base/error.h"

namespace pxc::age {
namespace {

constexpr const char* kX25519Type = "X25519";
constexpr const char* kScryptType = "scrypt";

// Checks the stanza's shape, and copies out the argument after its type, and its body.
void unpackStanza(const Stanza& stanza, size_t argumentCount, MutableBytes argument, WrappedKey& body) {
  const std::optional<Bytes> bytes =
      stanza.arguments.size() == argumentCount ? fromBase64(stanza.arguments[1]) : std::nullopt;
  if (!bytes || bytes->size() != argument.size())
    failDamagedHeader(fmt::format("an {} stanza has the wrong arguments", stanza.arguments[0]));
  if (stanza.body.size() != body.size())
    failDamagedHeader(fmt::format("an {} stanza's body has the wrong size", stanza.arguments[0]));
  std::ranges::copy(*bytes, argument.begin());
  std::ranges::copy(stanza.body, body.begin());
}

uint32_t workFactorIn(const std::string& text) {
  if (text[0] == '0' || text.find_first_not_of("0123456789") != std::string::npos)
    failDamagedHeader("scrypt's work factor is not a decimal number");
  uint32_t factor = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), factor).ec != std::errc() ||
      factor > ScryptStanza::kMaxWorkFactor) {
    fail(PXC_ERROR_LIMIT, "the header asks for an scrypt work factor of {:.20}, past the limit of {}", text,
         ScryptStanza::kMaxWorkFactor);
  }
  return factor;
}

[[noreturn]] void failUnknownTypes(const Header& header) {
  constexpr size_t kMaxNamed = 4;
  std::set<std::string> types;
  std::string names;
  for (const Stanza& stanza : header.stanzas) {
    if (types.size() < kMaxNamed && types.insert(stanza.arguments[0]).second)
      names += fmt::format("{}{:.40}", names.empty() ? "" : ", ", stanza.arguments[0]);
  }
  fail(PXC_ERROR_WRONG_KEY,
       "the file is encrypted only to unsupported recipient types ({}); X25519 and scrypt are supported",
       names);
}

}  // namespace

Bytes X25519Stanza::salt(const Recipient& recipient) const {
  Bytes both(share.begin(), share.end());
  append(both, recipient);
  return both;
}

Bytes ScryptStanza::labelledSalt() const {
  Bytes both;
  append(both, viewOf("age-encryption.org/v1/scrypt"));
  append(both, salt);
  return both;
}

Stanza stanzaOf(const X25519Stanza& stanza) {
  return {{kX25519Type, toBase64(stanza.share)}, {stanza.body.begin(), stanza.body.end()}};
}

Stanza stanzaOf(const ScryptStanza& stanza) {
  return {{kScryptType, toBase64(stanza.salt), std::to_string(stanza.workFactor)},
          {stanza.body.begin(), stanza.body.end()}};
}

KnownStanzas knownStanzasOf(const Header& header) {
  KnownStanzas known;
  for (const Stanza& stanza : header.stanzas) {
    if (stanza.arguments[0] == kX25519Type) {
      X25519Stanza& x25519 = known.x25519.emplace_back();
      unpackStanza(stanza, 2, x25519.share, x25519.body);
    } else if (stanza.arguments[0] == kScryptType) {
      // Another recipient could otherwise forge a file that the passphrase seems to vouch for.
      if (header.stanzas.size() != 1) failDamagedHeader("an scrypt stanza must be the only one");
      ScryptStanza scrypt{};
      unpackStanza(stanza, 3, scrypt.salt, scrypt.body);
      scrypt.workFactor = workFactorIn(stanza.arguments[2]);
      known.scrypt = scrypt;
    }
  }
  if (known.x25519.empty() && !known.scrypt) failUnknownTypes(header);
  return known;
}

}  // namespace pxc::age
