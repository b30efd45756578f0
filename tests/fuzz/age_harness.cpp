#include "tests/fuzz/age_harness.h"

#include "age/armour.h"
#include "age/identity_file.h"
#include "age/input.h"
#include "base/error.h"
#include "base/key_file/encoding.h"

namespace pxc::test {
namespace {

void requireSameBytes(ByteView written, ByteView read) {
  if (!std::ranges::equal(written, read)) throw std::logic_error("an age parser accepts a second form");
}

void fuzzAgeFile(ByteView bytes) {
  age::Input input(age::sourceOf(bytes));
  Bytes chunks(bytes.size());
  chunks.resize(input.read(chunks));
  Bytes file;
  append(file, viewOf(textOf(input.header())));
  append(file, input.nonce());
  append(file, chunks);
  if (input.chunksOffset()) {
    requireSameBytes(chunks, bytes.subspan(*input.chunksOffset()));
    return requireSameBytes(file, bytes);
  }
  Bytes written;
  age::ArmourWriter armour([&](ByteView text) { append(written, text); });
  armour.write(file);
  armour.finish();
  Bytes read(bytes.begin(), bytes.end());
  std::erase(read, '\r');
  requireSameBytes(withoutBlanks(written), withoutBlanks(read));
}

void fuzzIdentityFile(ByteView bytes) {
  if (age::encryptedIdentityFile(bytes)) fail(PXC_ERROR_WRONG_KEY, "it needs a passphrase");
  const age::IdentityFile file(bytes);
  for (const ByteView identity : file.identities())
    requireSameBytes(age::IdentityFile(age::identityFileText(identity, {}, 0).view()).identities().at(0),
                     identity);
}

void fuzzRecipientsFile(ByteView bytes) {
  for (const age::Recipient& recipient : age::parseRecipientsFile(bytes))
    requireSameBytes(age::parseRecipient(viewOf(age::textOf(recipient))), recipient);
}

}  // namespace

bool fuzzAge(ByteView bytes) {
  bool isAccepted = false;
  for (const auto parse : {fuzzAgeFile, fuzzIdentityFile, fuzzRecipientsFile}) {
    try {
      parse(bytes);
      isAccepted = true;
    } catch (const Error& error) {
      if (error.status() == PXC_ERROR_INTERNAL) throw;
    }
  }
  return isAccepted;
}

}  // namespace pxc::test
