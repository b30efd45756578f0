#include "bench/leakage_trials.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "bench/run.h"
#include "bench/statistics.h"
#include "engine/aes_schedule.h"
#include "tests/oracles/reference.h"

namespace pxc::bench {
namespace {

constexpr size_t kTrials = 100000;
constexpr size_t kCalls = 20000;

Bytes freshBytes(size_t size) { return reference::randomBytes(size, std::random_device()()); }

std::vector<bool> freshClasses(size_t count) {
  std::vector<bool> isFixed;
  for (const uint8_t byte : freshBytes(count)) isFixed.push_back(byte % 2 == 0);
  return isFixed;
}

// Returns `size` bytes for each trial: the block repeated for a fixed trial, and random bytes otherwise.
Bytes fixedOrRandom(const std::vector<bool>& isFixed, size_t size = cuda::kTrialSize,
                    ByteView block = freshBytes(kAesBlockSize)) {
  Bytes texts = freshBytes(isFixed.size() * size);
  for (size_t at = 0; at < texts.size(); at += block.size()) {
    if (isFixed[at / size]) std::ranges::copy(block, &texts[at]);
  }
  return texts;
}

void requireRight(bool right) {
  if (!right) fail(PXC_ERROR_DEVICE, "the timed code's output differs from OpenSSL's");
}

Bytes encryptedBlocks(ByteView key, Bytes text) {
  reference::Encryptor("aes-128-ecb", key, {}).update(text);
  return text;
}

double largestTOf(const cuda::Timings& timings, const std::vector<bool>& isFixed) {
  return reference::largestT(std::vector<double>(timings.cycles.begin(), timings.cycles.end()), isFixed);
}

Bytes xorOf(Bytes a, ByteView b) {
  std::ranges::transform(a, b, a.begin(), std::bit_xor());
  return a;
}

// GCM's tags for two blocks of associated data differ by their difference times the square of the hash key.
Bytes timesHashKeySquared(ByteView key, ByteView block) {
  const auto tagOf = [&](ByteView aad) {
    return reference::Encryptor("aes-128-gcm", key, Bytes(12), aad).finish();
  };
  return xorOf(tagOf(block), tagOf(Bytes(kAesBlockSize)));
}

}  // namespace

Recovery attackLastRound(const cuda::AesVariant& variant) {
  const Bytes key = freshBytes(16);
  const Bytes plaintext = freshBytes(kTrials * cuda::kTrialSize);
  const cuda::LastRoundTimings timings = cuda::timeLastRound({variant, key}, plaintext);
  requireRight(timings.output == encryptedBlocks(key, plaintext));

  AesSchedule schedule{};
  expandAesKey(key, Direction::Encrypt, schedule);
  Recovery recovery{{}, std::accumulate(timings.cycles.begin(), timings.cycles.end(), 0.0) / (16 * kTrials)};
  for (size_t place = 0; place < kAesBlockSize; ++place) {
    std::vector<double> real;
    for (size_t trial = 0; trial < kTrials; ++trial) real.push_back(timings.cycles[16 * trial + place]);
    recovery.rightBytes[place] = bestGuess(real, std::span(timings.guesses).subspan(256 * place, 256)) ==
                                 schedule[aesRounds(key.size()) * kAesBlockSize + place];
  }
  return recovery;
}

double encryptionT(const cuda::AesVariant& variant, bool fourTables) {
  const Bytes key = freshBytes(16);
  const std::vector<bool> isFixed = freshClasses(kTrials);
  const Bytes plaintext = fixedOrRandom(isFixed);
  const cuda::Timings timings = cuda::timeEncryption({variant, key, fourTables}, plaintext);
  requireRight(timings.output == encryptedBlocks(key, plaintext));
  return largestTOf(timings, isFixed);
}

double ghashT(cuda::GhashKind kind) {
  const Bytes key = freshBytes(16);
  Block factor{0x80};  // the field's 1
  std::ranges::copy(timesHashKeySquared(key, factor), factor.begin());
  const std::vector<bool> isFixed = freshClasses(kTrials);
  const Bytes blocks = fixedOrRandom(isFixed);
  const cuda::Timings timings = cuda::timeGhash(kind, factor, blocks);
  // Check one block in about every hundredth trial, in a different lane each time.
  for (size_t at = 0; at < blocks.size(); at += 100 * cuda::kTrialSize + kAesBlockSize) {
    requireRight(std::ranges::equal(ByteView(timings.output).subspan(at, kAesBlockSize),
                                    timesHashKeySquared(key, ByteView(blocks).subspan(at, kAesBlockSize))));
  }
  return largestTOf(timings, isFixed);
}

// With zeros the hash stays zero, so every lane reads the same row of GHASH's table.
double longHashT(pxc_engine* engine, uint64_t zerosShorterBy) {
  constexpr uint64_t kSize = 32 * kMiB;
  constexpr uint64_t kTexts = 16;
  constexpr size_t kLongCalls = 3000;
  const KeyHandle key = importKey(engine, "aes-128-gcm", freshBytes(16));
  // The classes alternate through one buffer, so that where a text lies does not tell them apart.
  const BufferHandle buffer = createBuffer(engine, (kTexts + 1) * kSize);
  const auto part = [&](uint64_t index, uint64_t shorterBy = 0) {
    return pxc_buffer_memory(buffer.get(), index * kSize, kSize - shorterBy);
  };
  checkStatus(pxc_copy(engine, part(1), hostMemory(freshBytes(kSize))));
  for (uint64_t index = 3; index < kTexts; index += 2) checkStatus(pxc_copy(engine, part(index), part(1)));
  const Bytes iv = freshBytes(12);
  Bytes tag = freshBytes(kMaxTagSize);
  std::vector<bool> isFixed;
  std::vector<double> times;
  for (const uint8_t choice : freshBytes(kLongCalls)) {
    isFixed.push_back(choice % 2 == 0);
    checkStatus(pxc_copy(engine, part(kTexts), part(choice % kTexts)));
    const pxc_memory text = part(kTexts, isFixed.back() ? zerosShorterBy : 0);
    pxc_message message{sizeof message, key.get(),  iv.data(), iv.size(), nullptr, 0,
                        tag.data(),     tag.size(), text,      text};
    times.push_back(secondsOf(
        [&] { requireRight(pxc_decrypt(engine, &message, 1, nullptr) == PXC_ERROR_AUTHENTICATION); }));
  }
  return reference::largestT(times, isFixed);
}

double callT(pxc_engine* engine, const Cipher& cipher, Direction direction) {
  constexpr uint64_t kSize = 64 * kKiB;
  constexpr uint64_t kTexts = 1024;
  // Both classes are copied from all over one buffer to the same place, so that only their bytes differ.
  const std::vector<bool> textIsFixed = freshClasses(kTexts);
  const Bytes fixedBlock = freshBytes(kAesBlockSize);
  const Bytes texts = fixedOrRandom(textIsFixed, kSize, fixedBlock);
  const Bytes fixedKey = freshBytes(cipher.keySize);
  std::vector<KeyHandle> keys(kTexts);
  for (uint64_t i = 0; i < kTexts; ++i)
    keys[i] = importKey(engine, cipher.name, textIsFixed[i] ? fixedKey : freshBytes(cipher.keySize));
  const BufferHandle buffer = createBuffer(engine, texts.size() + kSize);
  checkStatus(pxc_copy(engine, pxc_buffer_memory(buffer.get(), kSize, texts.size()), hostMemory(texts)));
  const pxc_memory place = pxc_buffer_memory(buffer.get(), 0, kSize);

  Bytes ivs = freshBytes(kCalls * kAesBlockSize);
  std::vector<uint64_t> chosen;
  std::vector<bool> isFixed;
  std::mt19937_64 random(std::random_device{}());
  for (size_t call = 0; call < kCalls; ++call) {
    isFixed.push_back(textIsFixed[chosen.emplace_back(random() % kTexts)]);
    if (isFixed.back()) std::ranges::copy(fixedBlock, &ivs[call * kAesBlockSize]);
  }

  Bytes tag(cipher.authenticated ? kMaxTagSize : 0);
  const pxc_call_options options{sizeof options, nullptr, PXC_NO_PADDING};
  std::vector<double> times(kCalls);
  for (size_t call = 0; call < kCalls; ++call) {
    checkStatus(pxc_copy(engine, place, pxc_buffer_memory(buffer.get(), (1 + chosen[call]) * kSize, kSize)));
    pxc_message message{sizeof message,
                        keys[chosen[call]].get(),
                        &ivs[call * kAesBlockSize],
                        cipher.defaultIvSize(),
                        nullptr,
                        0,
                        tag.data(),
                        tag.size(),
                        place,
                        place};
    times[call] = secondsOf([&] {
      checkStatus(
          (direction == Direction::Encrypt ? pxc_encrypt : pxc_decrypt)(engine, &message, 1, &options));
    });
  }
  return reference::largestT(times, isFixed);
}

}  // namespace pxc::bench
