#include "apps/pixelcrypt-remote/link/login.h"

#include <openssl/crypto.h>

#include "age/host/payload_cipher.h"
#include "base/host_crypto.h"
#include "base/wire.h"

namespace pxc::remote {
namespace {

constexpr std::string_view kLoginLabel = "pixelcrypt 1 remote login";

Bytes challengeStart(const ChannelBinding& binding) {
  Bytes start(kLoginLabel.begin(), kLoginLabel.end());
  append(start, binding);
  return start;
}

}  // namespace

Record loginRecordOf(const std::vector<age::Recipient>& recipients) {
  Record record{RecordKind::Login};
  for (const age::Recipient& recipient : recipients) append(record.body, recipient);
  return record;
}

std::vector<age::Recipient> recipientsIn(const Record& record) {
  WireReader reader(record.body, PXC_ERROR_FORMAT, "the login is not a list of public keys");
  std::vector<age::Recipient> recipients;
  while (recipients.empty() || !reader.rest().empty()) reader.fill(recipients.emplace_back());
  return recipients;
}

Challenge::Challenge(const age::Recipient& recipient, const ChannelBinding& binding) : recipient_(recipient) {
  fillRandom(answer_);
  Bytes text = challengeStart(binding);
  append(text, answer_);
  const age::FileKey key = age::FileKey::generate();
  age::encrypt(key.headerFor({recipient}), key, {age::sourceOf(text)},
               [&](ByteView bytes) { append(record_.body, bytes); });
}

bool Challenge::isAnsweredBy(const Record& response) const {
  return response.kind == RecordKind::Response && response.body.size() == answer_.size() &&
         CRYPTO_memcmp(response.body.data(), answer_.data(), answer_.size()) == 0;
}

Record responseTo(const Record& challenge, const ChannelBinding& binding, const FileKeyFinder& findFileKey) {
  age::Input input(age::sourceOf(challenge.body));
  Bytes text;
  if (const std::optional<age::FileKey> key = findFileKey(input))
    age::decrypt(input, {}, *key, [&](ByteView bytes) { append(text, bytes); });
  const Bytes start = challengeStart(binding);
  if (text.size() != start.size() + kAnswerSize ||
      CRYPTO_memcmp(text.data(), start.data(), start.size()) != 0)
    fail(PXC_ERROR_WRONG_KEY, "the server's challenge was not made for this identity and this connection");
  const ByteView answer = ByteView(text).last(kAnswerSize);
  return {RecordKind::Response, {answer.begin(), answer.end()}};
}

}  // namespace pxc::remote
