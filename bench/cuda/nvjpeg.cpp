#include "bench/cuda/nvjpeg.h"

#include "bench/peer_library.h"
#include "cuda/runtime.h"

namespace pxc::cuda {
namespace {

// These follow nvjpeg.h.
constexpr int kArchMismatch = 7;
constexpr int kInterleavedRgb = 5;
constexpr unsigned kInterpolateChroma = 1U << 5;

struct NvjpegImage {
  std::array<uint8_t*, 4> channels;
  std::array<size_t, 4> pitches;
};

// Threads share a handle, as nvJPEG intends.
class Nvjpeg {
 public:
  explicit Nvjpeg(NvjpegBackend backend) {
    void* made = nullptr;
    call("nvjpegCreateEx", backend, nullptr, nullptr, kInterpolateChroma, &made);
    handle_ = owned(made, "nvjpegDestroy");
  }

  void* handle() const { return handle_.get(); }

  std::shared_ptr<void> owned(void* made, const char* destroyer) const {
    return {made, library_.function<int(void*)>(destroyer)};
  }

  template <typename... Arguments>
  void call(const char* name, Arguments... arguments) const {
    if (const int status = library_.function<int(Arguments...)>(name)(arguments...); status != 0)
      fail(status == kArchMismatch ? PXC_ERROR_UNSUPPORTED : PXC_ERROR_UNAVAILABLE,
           "{} failed with status {}", name, status);
  }

 private:
  bench::PeerLibrary library_{"libnvjpeg.so.13"};
  std::shared_ptr<void> handle_;
};

class NvjpegDecoder {
 public:
  NvjpegDecoder(std::shared_ptr<const Nvjpeg> nvjpeg, std::span<const ByteView> files, Size size)
      : nvjpeg_(std::move(nvjpeg)),
        imageSize_(uint64_t{3} * size.width * size.height),
        pixels_(files.size() * imageSize_) {
    void* made = nullptr;
    nvjpeg_->call("nvjpegJpegStateCreate", nvjpeg_->handle(), &made);
    state_ = nvjpeg_->owned(made, "nvjpegJpegStateDestroy");
    nvjpeg_->call("nvjpegDecodeBatchedInitialize", nvjpeg_->handle(), state_.get(),
                  static_cast<int>(files.size()), 1, kInterleavedRgb);
    for (const ByteView file : files) {
      images_.push_back(
          {{(pixels_.memory() + files_.size() * imageSize_).pointer()}, {size_t{3} * size.width}});
      files_.push_back(file.data());
      sizes_.push_back(file.size());
    }
  }

  void decode() {
    nvjpeg_->call("nvjpegDecodeBatched", nvjpeg_->handle(), state_.get(), files_.data(), sizes_.data(),
                  images_.data(), stream_.get());
    check(cudaStreamSynchronize(stream_.get()), "finish nvJPEG's work");
  }

  Bytes readLast() const {
    Bytes last(imageSize_);
    check(cudaMemcpy(last.data(), images_.back().channels[0], last.size(), cudaMemcpyDefault), "copy memory");
    return last;
  }

 private:
  std::shared_ptr<const Nvjpeg> nvjpeg_;
  uint64_t imageSize_;
  DeviceBuffer pixels_;
  Stream stream_ = makeStream(cudaStreamNonBlocking);
  std::shared_ptr<void> state_;
  std::vector<const uint8_t*> files_;
  std::vector<size_t> sizes_;
  std::vector<NvjpegImage> images_;
};

}  // namespace

std::vector<NvjpegBatch> prepareNvjpeg(NvjpegBackend backend, std::span<const ByteView> files, Size size,
                                       size_t batchCount) {
  countDevices();
  const auto nvjpeg = std::make_shared<const Nvjpeg>(backend);
  const size_t batchSize = files.size() / batchCount;
  std::vector<NvjpegBatch> batches;
  for (size_t i = 0; i < batchCount; ++i) {
    const auto decoder =
        std::make_shared<NvjpegDecoder>(nvjpeg, files.subspan(i * batchSize, batchSize), size);
    batches.push_back({[decoder] { decoder->decode(); }, [decoder] { return decoder->readLast(); }});
  }
  return batches;
}

}  // namespace pxc::cuda
