#include "media/framing/checked_input.h"

#include <array>

namespace pxc::media {
namespace {

struct Container {
  std::string_view demuxer;  // libavformat's name for it, or a prefix of that
  std::unique_ptr<Framing> (*framingFor)(ByteView start);
};

constexpr std::array<Container, 8> kCheckedContainers = {{{"matroska", matroskaFraming},
                                                          {"mov", mp4Framing},
                                                          {"avi", aviFraming},
                                                          {"flv", flvFraming},
                                                          {"gif", gifFraming},
                                                          {"ogg", oggFraming},
                                                          {"mpeg", programStreamFraming},
                                                          {"mpegts", transportStreamFraming}}};

}  // namespace

CheckedInput::CheckedInput(const Location& location, Io io, AVIOInterruptCB interrupt)
    : name_(location.name), isNetwork_(location.isNetwork), interrupt_(interrupt), io_(std::move(io)) {
  if (const int64_t size = avio_size(io_.get()); size > 0) size_ = size;
}

size_t CheckedInput::read(MutableBytes to) {
  const auto isInterrupted = [this] {
    return interrupt_.callback != nullptr && interrupt_.callback(interrupt_.opaque) != 0;
  };
  if (loss_ || isInterrupted()) return 0;
  const int64_t offset = avio_tell(io_.get());
  const int count = avio_read_partial(io_.get(), to.data(), static_cast<int>(to.size()));
  if (count == AVERROR_EOF || (count < 0 && isInterrupted())) return 0;
  if (count < 0 && isNetwork_) {
    const auto position = static_cast<uint64_t>(offset);
    loss_ = Damage{Damage::Kind::CutOff, errorText(count), {{position, position}}};
    return 0;
  }
  if (count < 0) throw Error(PXC_ERROR_IO, errorText(count));
  inspect(offset, to.first(count));
  return count;
}

void CheckedInput::seek(uint64_t offset) {
  if (loss_) return;
  const int64_t result = avio_seek(io_.get(), static_cast<int64_t>(offset), SEEK_SET);
  if (result < 0) throw Error(PXC_ERROR_IO, errorText(static_cast<int>(result)));
}

void CheckedInput::inspect(uint64_t offset, ByteView bytes) {
  if (framing_) return framing_->feed(offset, bytes);
  if (!start_ || offset != start_->size()) return;
  append(*start_, bytes);
  if (start_->size() >= Framing::kHeadSize) chooseFraming();
}

void CheckedInput::chooseFraming() {
  const Bytes start = std::exchange(start_, std::nullopt).value();
  Bytes head = start;
  head.resize(Framing::kHeadSize);
  for (const Container& container : kCheckedContainers) {
    framing_ = container.framingFor(head);
    demuxer_ = container.demuxer;
    if (framing_) return framing_->feed(0, start);
  }
}

void CheckedInput::confirm(const AVInputFormat& format) {
  if (start_) chooseFraming();
  if (!std::string_view(format.name).starts_with(demuxer_)) framing_.reset();
}

std::optional<Damage> CheckedInput::shortfall() const {
  if (!framing_ || !size_ || framing_->declaredSize() <= *size_) return std::nullopt;
  return Damage{Damage::Kind::CutOff, fmt::format("it has only {} of the {} bytes that it declares", *size_,
                                                  framing_->declaredSize())};
}

void CheckedInput::finish() {
  if (!framing_) return;
  Bytes buffer(64 * kKiB);
  try {
    for (size_t count = 1; count > 0; count = read(buffer)) {
      if (canSeek() && size_) seek(std::min(framing_->wanted(), *size_));
    }
  } catch (const Error& error) {
    fail(error.status(), "cannot read {}: {}", name_, error.what());
  }
  if (!loss_) framing_->finish(avio_tell(io_.get()));
}

}  // namespace pxc::media
