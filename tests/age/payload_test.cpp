// The payload and its pipeline, read both in order and at offsets.
#include <random>

#include "tests/age/files.h"

namespace pxc::test {
namespace {

constexpr size_t kBatchSize = age::kChunksPerBatch * age::kChunkSize;

bool isPrefixOf(ByteView part, ByteView whole) {
  return part.size() <= whole.size() && std::ranges::equal(part, whole.first(part.size()));
}

}  // namespace

TEST_SUITE_BEGIN("age/payload");

TEST_CASE("sizes and nonces follow the specification") {
  CHECK(toHex(age::chunkNonce(0, false)) == "000000000000000000000000");
  CHECK(toHex(age::chunkNonce(0x0102030405060708, true)) == "000000010203040506070801");
  CHECK(age::sealedSize(0) == 16);
  CHECK(age::sealedSize(65536) == 65552);
  CHECK(age::sealedSize(65537) == 65569);
  for (const uint64_t size : {0ULL, 1ULL, 65535ULL, 65536ULL, 65537ULL, 1ULL << 50})
    CHECK(age::plaintextSize(age::sealedSize(size)) == size);
  for (const uint64_t sealed : {0, 1, 15, 65553, 65568}) CHECK(!age::plaintextSize(sealed));
}

TEST_CASE("sizes around each boundary come back the same") {
  const Bytes all = randomBytes(11 * kBatchSize + 1, 1);
  for (const size_t boundary : {size_t{1}, age::kChunkSize, kBatchSize, 2 * kBatchSize, 11 * kBatchSize}) {
    for (const size_t size : {boundary - 1, boundary, boundary + 1}) {
      INFO(size);
      const Bytes plaintext(all.data(), all.data() + size);
      for (const bool isRandom : {false, true}) {
        const Bytes file =
            encryptedToExample({age::sourceOf(plaintext), isRandom ? randomSourceOf(plaintext) : nullptr});
        CHECK(file.size() == *age::Input(age::sourceOf(file)).chunksOffset() + age::sealedSize(size));
        Refusal refusal;
        CHECK((decryptedByExample(file, !isRandom, refusal) == plaintext));
        CHECK(refusal.status == PXC_OK);
      }
    }
  }
}

TEST_CASE("no two files share a key, a share or a nonce") {
  const Bytes first = encryptedToExample({age::sourceOf({})});
  const Bytes second = encryptedToExample({age::sourceOf({})});
  const age::Input one(age::sourceOf(first));
  const age::Input other(age::sourceOf(second));
  CHECK(one.nonce() != other.nonce());
  CHECK(one.stanzas().x25519.at(0).share != other.stanzas().x25519.at(0).share);
  const auto keyOf = [](const age::Input& input) {
    return toHex(age::FileKey::fromIdentity(input, exampleIdentity())->payloadKey({}).view());
  };
  CHECK(keyOf(one) != keyOf(other));
}

TEST_CASE("damage releases exactly the chunks before it") {
  const Bytes plaintext = randomBytes(5 * kBatchSize, 2);
  const Bytes file = encryptedToExample({age::sourceOf(plaintext)});
  const size_t chunks = age::chunkCount(plaintext.size());
  const size_t start = file.size() - age::sealedSize(plaintext.size());
  std::mt19937 random(3);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
  for (size_t trial = 0; trial < 80; ++trial) {
    const size_t chunk = trial < 40 ? trial : random() % (chunks - 1);
    const size_t at = start + chunk * age::kSealedChunkSize;
    Bytes damaged = file;
    pxc_status expected = PXC_ERROR_AUTHENTICATION;
    if (trial < 40) {
      damaged.resize(at);
      expected = PXC_ERROR_TRUNCATED;
    } else if (trial % 3 == 0) {
      damaged[at + random() % age::kSealedChunkSize] ^= static_cast<uint8_t>(1 << random() % 8);
    } else if (trial % 3 == 1) {
      damaged.resize(at + 17 + random() % (age::kChunkSize - 1));
    } else {
      std::swap_ranges(&damaged[at], &damaged[at + age::kSealedChunkSize],
                       &damaged[at + age::kSealedChunkSize]);
    }
    Refusal refusal;
    const Bytes released = decryptedByExample(damaged, trial % 2 == 0, refusal);
    INFO(trial, ": ", refusal.message);
    CHECK(refusal.status == expected);
    CHECK(released.size() == chunk * age::kChunkSize);
    CHECK(isPrefixOf(released, plaintext));
  }
  Bytes longer = file;
  longer.push_back(0);
  Refusal refusal;
  decryptedByExample(longer, true, refusal);
  CHECK(refusal.says("other data follows"));
}

TEST_CASE("a failure to read or to write ends an endless input") {
  size_t reads = 0;
  const age::Source failing = [&](MutableBytes to) {
    if (++reads == 7) fail(PXC_ERROR_IO, "cannot read");
    return to.size();
  };
  CHECK(refusalOf([&] { encryptedToExample({failing}); }).says("cannot read"));
  CHECK(reads == 7);

  const age::Source endless = [](MutableBytes to) { return to.size(); };
  const auto fill = [](age::Batch& batch) { batch.outputSize = 1; };
  size_t writes = 0;
  const age::Sink full = [&](ByteView) {
    if (++writes == 7) fail(PXC_ERROR_IO, "cannot write");
  };
  CHECK(refusalOf([&] { age::runPipeline({endless}, age::kChunkSize, fill, full); }).says("cannot write"));
  CHECK(writes == 7);
}

TEST_CASE("a file that shrinks while it is read is not encrypted to a broken one") {
  const age::RandomSource shrinking = [](uint64_t offset, MutableBytes to) {
    return offset == 0 ? to.size() : 0;
  };
  CHECK(refusalOf([&] { encryptedToExample({nullptr, shrinking}); }).says("shrank"));
}

TEST_SUITE_END();

}  // namespace pxc::test
