// What the tests of age share.
#pragma once

#include "age/armour.h"
#include "age/host/identities.h"
#include "age/host/payload_cipher.h"
#include "tests/support/devices.h"

namespace pxc::test {

// The specification's example, whose 32 bytes are all 0x42.
constexpr std::string_view kExampleIdentity =
    "AGE-SECRET-KEY-1GFPYYSJZGFPYYSJZGFPYYSJZGFPYYSJZGFPYYSJZGFPYYSJZGFPQ4EGAEX";
constexpr std::string_view kExampleRecipient =
    "age1zvkyg2lqzraa2lnjvqej32nkuu0ues2s82hzrye869xeexvn73equnujwj";

inline Bytes exampleIdentity() {
  Bytes identity(age::kCurveKeySize, 0x42);
  return identity;
}

struct Refusal {
  pxc_status status = PXC_OK;
  std::string message;

  bool says(std::string_view text) const { return message.find(text) != std::string::npos; }
};

inline Refusal refusalOf(const std::function<void()>& action) {
  try {
    action();
    return {};
  } catch (const Error& error) {
    return {error.status(), error.what()};
  }
}

inline age::RandomSource randomSourceOf(ByteView bytes) {
  return [bytes](uint64_t offset, MutableBytes to) {
    return age::sourceOf(bytes.subspan(std::min<uint64_t>(offset, bytes.size())))(to);
  };
}

inline age::Sink appendingTo(Bytes& bytes) {
  return [&bytes](ByteView more) { append(bytes, more); };
}

inline Bytes encryptedToExample(const age::PipelineInput& plaintext) {
  const age::FileKey key = age::FileKey::generate();
  Bytes file;
  age::encrypt(key.headerFor({age::parseRecipient(viewOf(kExampleRecipient))}), key, plaintext,
               appendingTo(file));
  return file;
}

inline Bytes inArmour(ByteView file) {
  Bytes text;
  age::ArmourWriter armour(appendingTo(text));
  armour.write(file);
  armour.finish();
  return text;
}

// Returns what was released, whether or not it then failed.
inline Bytes decryptedByExample(ByteView file, bool isRandom, Refusal& refusal) {
  Bytes plaintext;
  refusal = refusalOf([&] {
    age::Input input(age::sourceOf(file));
    const std::optional<age::FileKey> key = age::FileKey::fromIdentity(input, exampleIdentity());
    if (!key) fail(PXC_ERROR_WRONG_KEY, "no match");
    age::decrypt(input, isRandom ? randomSourceOf(file) : nullptr, *key, appendingTo(plaintext));
  });
  return plaintext;
}

}  // namespace pxc::test
