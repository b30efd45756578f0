#include "media/cenc/host_decryptor.h"

#include <openssl/evp.h>

#include "base/host_crypto.h"
#include "media/input_kind.h"

namespace pxc::media {
namespace {

// Calls the action for each stretch of the range that is encrypted.
template <typename Action>
void forEachEncrypted(const Protection& protection, MutableBytes range, const Action& action) {
  if (protection.scheme != Scheme::Cenc) range = range.first(range.size() / kAesBlockSize * kAesBlockSize);
  const auto [crypt, skip] = protection.appliedPattern();
  if (skip == 0) return action(range);
  for (size_t at = 0; at < range.size(); at += kAesBlockSize * (crypt + skip))
    action(range.subspan(at, std::min<size_t>(kAesBlockSize * crypt, range.size() - at)));
}

// Returns 0 unless the block ends in PKCS#7 padding.
size_t paddingOf(ByteView block) {
  const size_t count = block.back();
  return count <= block.size() && std::ranges::count(block.last(count), count) == block.back() ? count : 0;
}

}  // namespace

HostDecryptor::HostDecryptor(const KeyFile& file)
    : index_(file), secrets_(kCencKeySize * file.keys().size()), cipher_(allocated(EVP_CIPHER_CTX_new())) {
  for (size_t key = 0; key < file.keys().size(); ++key) {
    if (file.keys()[key].secret.size() != kCencKeySize) continue;
    copySecret(&secrets_.bytes()[kCencKeySize * key], file.keys()[key].secret);
    usable_.push_back(key);
  }
}

void HostDecryptor::freeCipher(evp_cipher_ctx_st* cipher) { EVP_CIPHER_CTX_free(cipher); }

void HostDecryptor::start(size_t key, bool isCbc, ByteView iv) {
  if (std::exchange(scheduled_, {{key, isCbc}}) != scheduled_) {
    checkOpenSsl(EVP_DecryptInit_ex(cipher_.get(), isCbc ? EVP_aes_128_cbc() : EVP_aes_128_ctr(), nullptr,
                                    &secrets_.view()[kCencKeySize * key], nullptr),
                 "set a key");
  }
  checkOpenSsl(EVP_DecryptInit_ex(cipher_.get(), nullptr, nullptr, nullptr, iv.data()), "set an IV");
}

// This call adds no padding, and so holds no block back.
void HostDecryptor::transform(MutableBytes bytes) {
  if (bytes.empty()) return;
  const int result =
      EVP_Cipher(cipher_.get(), bytes.data(), bytes.data(), static_cast<unsigned>(bytes.size()));
  checkOpenSsl(result > 0 ? 1 : 0, "decrypt");
}

void HostDecryptor::decrypt(const Protection& protection, MutableBytes sample) {
  const size_t key = index_.indexOf(protection.keyId);
  const bool isChained = isCbc(protection.scheme);
  // The counter has 64 bits, whereas OpenSSL's would carry into the rest of the IV.
  const uint64_t blocksLeft = -readBigEndian(ByteView(protection.iv).last(8));
  uint64_t untilWrap =
      isChained || blocksLeft == 0 || blocksLeft > sample.size() ? UINT64_MAX : blocksLeft * kAesBlockSize;
  for (const ByteRange& range : protection.protectedRanges) {
    if (protection.scheme == Scheme::Cbcs || &range == protection.protectedRanges.data())
      start(key, isChained, protection.iv);
    forEachEncrypted(protection, sample.subspan(range.start, range.size), [&](MutableBytes bytes) {
      if (bytes.size() > untilWrap) {
        transform(bytes.first(untilWrap));
        bytes = bytes.subspan(std::exchange(untilWrap, UINT64_MAX));
        Block wrapped{};
        std::copy_n(protection.iv.begin(), 8, wrapped.begin());
        start(key, false, wrapped);
      }
      transform(bytes);
      untilWrap -= bytes.size();
    });
  }
}

Bytes HostDecryptor::headOf(size_t key, const Block& iv, ByteView segment) {
  Bytes head(segment.begin(), segment.begin() + std::min<ptrdiff_t>(std::ssize(segment), kInputHeadSize));
  start(key, true, iv);
  transform(head);
  return head;
}

bool HostDecryptor::opensStartOf(const Block& iv, ByteView segment) {
  return std::ranges::any_of(usable_, [&](size_t key) {
    const InputKind kind = inputKindOf(headOf(key, iv, segment));
    return kind == InputKind::TransportStream || kind == InputKind::Mp4;
  });
}

bool HostDecryptor::fitsSegment(size_t key, const Block& iv, ByteView segment) {
  Bytes head = headOf(key, iv, segment);
  Block last{};
  std::ranges::copy(segment.last(kAesBlockSize), last.begin());
  start(key, true, segment.size() > kAesBlockSize ? segment.last(2 * kAesBlockSize) : ByteView(iv));
  transform(last);
  const size_t padding = paddingOf(last);
  head.resize(std::min(head.size(), segment.size() - padding));
  return padding > 0 && inputKindOf(head) != InputKind::Other;
}

bool HostDecryptor::decryptSegment(const Block& iv, Bytes& segment) {
  if (segment.empty() || segment.size() % kAesBlockSize != 0) return false;
  const auto key = std::ranges::find_if(usable_, [&](size_t each) { return fitsSegment(each, iv, segment); });
  if (key == usable_.end()) return false;
  std::rotate(usable_.begin(), key, key + 1);
  start(usable_.front(), true, iv);
  transform(segment);
  segment.resize(segment.size() - segment.back());
  return true;
}

}  // namespace pxc::media
