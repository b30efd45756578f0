#include "age/key_lines.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/key_file/encoding.h"

namespace pxc::age {
namespace {

struct KeyKind {
  std::string_view start;
  std::string_view name;
};

// The first row that matches gives the name.
constexpr std::array<KeyKind, 13> kUnsupportedKinds = {{
    {"AGE-SECRET-KEY-PQ-1", "a post-quantum (mlkem768x25519) identity"},
    {"AGE-PLUGIN-", "a plugin's identity"},
    {"age1pq1", "a post-quantum (mlkem768x25519) recipient"},
    {"age1tagpq1", "a post-quantum (mlkem768p256tag) recipient"},
    {"age1tag1", "a hardware key's (p256tag) recipient"},
    {"ssh-ed25519", "an ssh-ed25519 key"},
    {"ssh-rsa", "an ssh-rsa key"},
    {"ssh-", "an SSH key"},
    {"ecdsa-", "an SSH key"},
    {"sk-", "an SSH key"},
    {"-----BEGIN OPENSSH ", "an SSH private key (such as ssh-ed25519 or ssh-rsa)"},
    {"-----BEGIN RSA ", "an ssh-rsa private key"},
    {"-----BEGIN ", "a PEM file"},
}};

// A plugin's name ends in a second separator. The data of a key never has a 1.
bool isPluginRecipient(ByteView line) {
  constexpr std::string_view kStart = "age1";
  if (!startsWithText(line, kStart)) return false;
  const ByteView rest = line.subspan(kStart.size());
  constexpr ptrdiff_t kMaxNameSize = 20;
  const ptrdiff_t nameSize = std::ranges::find(rest, '1') - rest.begin();
  // At the length of an X25519 recipient, the 1 is more likely a mistyped l.
  return rest.size() != 58 && nameSize < std::min(kMaxNameSize, std::ssize(rest));
}

std::string_view unsupportedKindOf(ByteView line) {
  for (const KeyKind& kind : kUnsupportedKinds) {
    if (startsWithText(line, kind.start)) return kind.name;
  }
  return isPluginRecipient(line) ? "a plugin's recipient" : "";
}

ByteView keyIn(ByteView line) {
  line = line.first(lengthBefore(line, [](uint8_t character) { return character == '#'; }));
  return withoutBlanks(line);
}

}  // namespace

void forEachKeyLine(ByteView text, const std::function<void(ByteView)>& visit) {
  for (size_t number = 1; !text.empty(); ++number) {
    const ByteView line = text.first(lengthBefore(text, isLineEnd));
    text = text.subspan(line.size());
    text = text.subspan(startsWithText(text, "\r\n") ? 2 : std::min<size_t>(text.size(), 1));
    const ByteView key = keyIn(line);
    try {
      if (!key.empty()) visit(key);
    } catch (const Error& error) {
      fail(error.status(), "line {}: {}", number, error.what());
    }
  }
}

bool hasAgeKey(ByteView contents) {
  Secret text(contents.size());
  bool found = false;
  forEachKeyLine(narrowText(contents, text.bytes()), [&](ByteView line) {
    found = found || startsWithText(line, "AGE-") || startsWithText(line, "age1");
  });
  return found;
}

void refuseKeyLine(ByteView line, KeyRole wanted) {
  if (const std::string_view kind = unsupportedKindOf(line); !kind.empty())
    fail(PXC_ERROR_WRONG_KEY, "it is {}, and only age's X25519 keys are supported", kind);
  const bool isIdentity = startsWithText(line, "AGE-SECRET-KEY-");
  const bool isRecipient = startsWithText(line, "age1");
  if (wanted == KeyRole::Public && isIdentity)
    fail(PXC_ERROR_WRONG_KEY, "it is a secret identity; give its public key, which starts with age1");
  if (wanted == KeyRole::Private && isRecipient)
    fail(PXC_ERROR_WRONG_KEY, "it is a public key; give its identity, which starts with AGE-SECRET-KEY-1");
  if (isIdentity || isRecipient)
    fail(PXC_ERROR_WRONG_KEY, "the key is mistyped: its length, case or checksum is wrong");
  fail(PXC_ERROR_WRONG_KEY, "it is not an age {}",
       wanted == KeyRole::Private ? "identity, which starts with AGE-SECRET-KEY-1"
                                  : "recipient, which starts with age1");
}

}  // namespace pxc::age
