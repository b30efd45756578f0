#include "media/hls_streams.h"

#include <openssl/evp.h>

#include <algorithm>

namespace pxc::media {
namespace {

class ByteRange : public ByteStream {
 public:
  ByteRange(std::unique_ptr<ByteStream> stream, uint64_t size) : stream_(std::move(stream)), left_(size) {}

  size_t read(MutableBytes to) override {
    if (left_ == 0) return 0;
    const size_t count = stream_->read(to.first(std::min<uint64_t>(to.size(), left_)));
    if (count == 0) throw Unavailable("it ends before its byte range does");
    left_ -= count;
    return count;
  }

 private:
  std::unique_ptr<ByteStream> stream_;
  uint64_t left_;
};

class DecryptedSegment : public ByteStream {
 public:
  DecryptedSegment(std::unique_ptr<ByteStream> stream, ByteView key, ByteView iv)
      : stream_(std::move(stream)), cipher_(allocated(EVP_CIPHER_CTX_new())) {
    require(key.size() == kBlock && iv.size() == kBlock &&
            EVP_DecryptInit_ex(cipher_.get(), EVP_aes_128_cbc(), nullptr, key.data(), iv.data()) == 1);
  }

  size_t read(MutableBytes to) override {
    while (unread_.empty() && !ended_) decryptMore();
    const size_t count = std::min(to.size(), unread_.size());
    std::copy_n(unread_.begin(), count, to.begin());
    unread_ = unread_.subspan(count);
    return count;
  }

 private:
  static constexpr size_t kBlock = 16;
  static constexpr size_t kStep = 32 * kKiB;

  static void require(bool condition) {
    if (!condition)
      throw Unavailable("it cannot be decrypted: it is damaged, or the playlist's key is wrong");
  }

  void decryptMore() {
    const auto count = static_cast<int>(stream_->read(ciphertext_));
    ended_ = count == 0;
    int size = 0;
    require((ended_ ? EVP_DecryptFinal_ex(cipher_.get(), plaintext_.data(), &size)
                    : EVP_DecryptUpdate(cipher_.get(), plaintext_.data(), &size, ciphertext_.data(),
                                        count)) == 1);
    unread_ = ByteView(plaintext_).first(size);
  }

  std::unique_ptr<ByteStream> stream_;
  Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> cipher_;
  Bytes ciphertext_ = Bytes(kStep);
  Bytes plaintext_ = Bytes(kStep + kBlock);
  ByteView unread_;
  bool ended_ = false;
};

class CheckedPlaylist : public ByteStream {
 public:
  CheckedPlaylist(std::unique_ptr<ByteStream> stream, bool mustBeOne, std::set<std::string>& keyUris)
      : stream_(std::move(stream)), mustBeOne_(mustBeOne), keyUris_(keyUris) {}

  size_t read(MutableBytes to) override {
    const size_t count = stream_->read(to);
    if (count == 0 && isPlaylist_ != false) endLine();
    for (size_t at = 0; at < count && isPlaylist_ != false; ++at) {
      if (to[at] == '\n' || to[at] == '\r' || to[at] == 0) {
        endLine();
      } else if (line_.size() < kMaxLine) {
        line_ += static_cast<char>(to[at]);
      }
    }
    return count;
  }
  std::optional<uint64_t> size() const override { return stream_->size(); }
  std::string finalUrl() const override { return stream_->finalUrl(); }

 private:
  // The demuxer truncates lines to this length.
  static constexpr size_t kMaxLine = 4096;

  void endLine() {
    const std::string line = std::exchange(line_, {});
    if (!isPlaylist_.has_value()) {
      isPlaylist_ = line.starts_with("#EXTM3U");
      if (mustBeOne_ && isPlaylist_ == false) fail(PXC_ERROR_IO, "it is not an HLS playlist");
    } else if (!line.starts_with('#')) {
      checkScheme(line);
    } else if (line.starts_with("#EXT-X-KEY:") || line.starts_with("#EXT-X-MAP:") ||
               line.starts_with("#EXT-X-MEDIA:")) {
      const size_t at = line.find("URI=\"");
      if (at == std::string::npos) return;
      const std::string uri = line.substr(at + 5, line.find('"', at + 5) - (at + 5));
      checkScheme(uri);
      if (line.starts_with("#EXT-X-KEY:")) keyUris_.insert(uri);
    }
  }

  static void checkScheme(const std::string& uri) {
    const size_t end = uri.find_first_of(":/?#\"");
    if (end == std::string::npos || uri[end] != ':') return;
    const std::string scheme = uri.substr(0, end);
    if (scheme != "http" && scheme != "https" && scheme != "file" && scheme != "data")
      fail(PXC_ERROR_IO, "it has a URL that begins with '{}:', which is not followed", scheme);
  }

  std::unique_ptr<ByteStream> stream_;
  bool mustBeOne_;
  std::set<std::string>& keyUris_;
  std::optional<bool> isPlaylist_;  // decided by the first line
  std::string line_;
};

}  // namespace

std::unique_ptr<ByteStream> byteRangeOf(std::unique_ptr<ByteStream> stream, uint64_t size) {
  return std::make_unique<ByteRange>(std::move(stream), size);
}

std::unique_ptr<ByteStream> decryptedSegment(std::unique_ptr<ByteStream> stream, ByteView key, ByteView iv) {
  return std::make_unique<DecryptedSegment>(std::move(stream), key, iv);
}

std::unique_ptr<ByteStream> checkedPlaylist(std::unique_ptr<ByteStream> stream, bool mustBeOne,
                                            std::set<std::string>& keyUris) {
  return std::make_unique<CheckedPlaylist>(std::move(stream), mustBeOne, keyUris);
}

}  // namespace pxc::media
