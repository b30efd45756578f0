#include "age/identity_file.h"

#include <fmt/chrono.h>

#include "age/armour.h"
#include "age/bech32.h"
#include "age/header.h"
#include "age/key_lines.h"
#include "base/key_file/encoding.h"
#include "base/key_file/key_file.h"

namespace pxc::age {
namespace {

constexpr std::string_view kIdentityPrefix = "AGE-SECRET-KEY-";
constexpr size_t kIdentityTextSize = bech32Size(kIdentityPrefix, kCurveKeySize);

size_t checkedSize(ByteView contents) {
  if (contents.size() > kMaxIdentityFileSize)
    fail(PXC_ERROR_WRONG_KEY, "it is past the limit of {} KiB", kMaxIdentityFileSize / kKiB);
  return contents.size();
}

bool isKeyFile(ByteView contents) {
  try {
    KeyFile::parse(contents);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

IdentityFile::IdentityFile(ByteView contents)
    : secrets_((checkedSize(contents) / kIdentityTextSize + 1) * kCurveKeySize) {
  Secret text(contents.size());
  try {
    forEachKeyLine(narrowText(contents, text.bytes()), [&](ByteView line) {
      const MutableBytes identity =
          secrets_.bytes().subspan(identities_.size() * kCurveKeySize, kCurveKeySize);
      if (!fromBech32(kIdentityPrefix, line, identity)) refuseKeyLine(line, KeyRole::Private);
      identities_.emplace_back(identity);
    });
  } catch (const Error&) {
    if (!isKeyFile(contents)) throw;
    fail(PXC_ERROR_WRONG_KEY, "it is a pixelcrypt key file, with a shared key, and not an age identity");
  }
  if (identities_.empty()) fail(PXC_ERROR_WRONG_KEY, "it holds no identity");
}

std::optional<Bytes> encryptedIdentityFile(ByteView contents) {
  Secret room(checkedSize(contents));
  if (startsWithText(contents, kMagic)) return Bytes(contents.begin(), contents.end());
  const ByteView text = withoutBlanks(narrowText(contents, room.bytes()));
  if (!startsWithText(text, kArmourBegin)) return std::nullopt;
  return Bytes(text.begin(), text.end());
}

Secret identityFileText(ByteView identity, const Recipient& recipient, std::time_t created) {
  const std::string comments = fmt::format("# created: {:%Y-%m-%dT%H:%M:%S}Z\n# public key: {}\n",
                                           fmt::gmtime(created), textOf(recipient));
  Secret text(comments.size() + kIdentityTextSize + 1);
  copySecret(text.bytes().data(), viewOf(comments));
  toBech32(kIdentityPrefix, identity, text.bytes().subspan(comments.size()));
  text.bytes().back() = '\n';
  return text;
}

}  // namespace pxc::age
