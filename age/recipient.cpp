#include "age/recipient.h"

#include "age/bech32.h"
#include "age/key_lines.h"
#include "base/error.h"
#include "base/key_file/encoding.h"

namespace pxc::age {
namespace {

constexpr std::string_view kRecipientPrefix = "age";

}  // namespace

std::string textOf(const Recipient& recipient) { return publicBech32(kRecipientPrefix, recipient); }

void failWeakRecipient(const Recipient& recipient) {
  fail(PXC_ERROR_WEAK_KEY, "{} has a low order, so anyone could decrypt the file", textOf(recipient));
}

Recipient parseRecipient(ByteView text) {
  text = withoutBlanks(text);
  Recipient recipient{};
  if (!fromBech32(kRecipientPrefix, text, recipient)) refuseKeyLine(text, KeyRole::Public);
  return recipient;
}

std::vector<Recipient> parseRecipientsFile(ByteView contents) {
  if (contents.size() > kMaxRecipientsFileSize)
    fail(PXC_ERROR_WRONG_KEY, "it is past the limit of {} MiB", kMaxRecipientsFileSize / kMiB);
  Bytes text(contents.size());
  std::vector<Recipient> recipients;
  forEachKeyLine(narrowText(contents, text),
                 [&](ByteView line) { recipients.push_back(parseRecipient(line)); });
  if (recipients.empty()) fail(PXC_ERROR_WRONG_KEY, "it holds no recipient");
  return recipients;
}

}  // namespace pxc::age
