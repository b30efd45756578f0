#include "vault/algorithms/openssh.h"

#include "base/wire.h"
#include "vault/algorithms/curve25519.h"

namespace pxc::vault {
namespace {

constexpr std::string_view kOpenSshMagic{"openssh-key-v1\0", 15};

WireReader openSshReader(ByteView bytes) {
  return {bytes, PXC_ERROR_FORMAT, "the private key is damaged, and cannot be read; take another copy of it"};
}

ByteView readString(WireReader& reader) { return reader.bytes(reader.number<uint32_t>()); }

bool readsAs(WireReader& reader, std::string_view text) {
  return std::ranges::equal(readString(reader), viewOf(text));
}

}  // namespace

ClearKey clearOpenSshKey(ByteView contents) {
  WireReader file = openSshReader(contents);
  file.require(std::ranges::equal(file.bytes(kOpenSshMagic.size()), viewOf(kOpenSshMagic)));
  const bool isEncrypted = !readsAs(file, "none");
  readString(file);  // the KDF's name
  readString(file);  // its options
  file.require(file.number<uint32_t>() == 1);
  WireReader publicHalf = openSshReader(readString(file));
  if (!readsAs(publicHalf, "ssh-ed25519")) {
    fail(PXC_ERROR_FORMAT,
         "the key is in OpenSSH's own format; if it is RSA or ECDSA, convert a copy with "
         "'cp FILE COPY && ssh-keygen -p -m PKCS8 -f COPY'");
  }
  if (isEncrypted) {
    fail(PXC_ERROR_FORMAT,
         "the key is under OpenSSH's own encryption; take the passphrase off a copy in memory with "
         "'cp FILE /dev/shm/COPY && ssh-keygen -p -N \"\" -f /dev/shm/COPY'");
  }
  WireReader privateHalf = openSshReader(readString(file));
  const auto check = privateHalf.number<uint32_t>();
  privateHalf.require(privateHalf.number<uint32_t>() == check && readsAs(privateHalf, "ssh-ed25519"));
  readString(privateHalf);  // the public key again
  const ByteView pair = readString(privateHalf);
  privateHalf.require(pair.size() == size_t{2} * kChunkSize);
  ClearKey key = clearCurve25519Key(PXC_VAULT_ED25519, pair.first(kChunkSize));
  privateHalf.require(std::ranges::equal(rawCurve25519Key(key.publicKey), readString(publicHalf)));
  return key;
}

}  // namespace pxc::vault
