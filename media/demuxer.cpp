#include "media/demuxer.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "media/concealment.h"
#include "media/playlist.h"

namespace pxc::media {
namespace {

// A jump back by more microseconds than this is a discontinuity. Reordered pictures go back by less.
constexpr int64_t kMinJump = 500000;

// Returns nothing for a URL, or for a name such as the pattern of an image sequence.
std::optional<mode_t> fileTypeOf(const Location& location) {
  struct stat status {};
  const bool isKnown = location.url == "pipe:0"
                           ? fstat(STDIN_FILENO, &status) == 0
                           : !location.isNetwork && stat(location.name.c_str(), &status) == 0;
  return isKnown ? std::optional(status.st_mode & S_IFMT) : std::nullopt;
}

// The MP4 demuxer skips the samples to find a `moov` box after them. Without seeking, it can return to them
// only in a file so short that it is all still buffered.
void checkSamplesInReach(const AVFormatContext& input, const std::string& name) {
  if (input.iformat != av_find_input_format("mov") || (input.pb->seekable & AVIO_SEEKABLE_NORMAL) != 0)
    return;
  for (AVStream* stream : std::span(input.streams, input.nb_streams)) {
    const AVIndexEntry* first = avformat_index_get_entry(stream, 0);
    if (first != nullptr && first->pos < avio_tell(input.pb) &&
        avio_seek(input.pb, first->pos, SEEK_SET) < 0) {
      fail(PXC_ERROR_IO,
           "cannot read {}: its MP4 header follows its samples, and a pipe or a server without byte ranges "
           "cannot go back to them; save it as a file, and name that instead",
           name);
    }
  }
}

}  // namespace

Demuxer::Demuxer(const Location& location, const std::function<void(const Input&)>& beforeDecoding,
                 const SourceOptions& options)
    : name_(location.name), isStopped_(options.isStopped) {
  const AVIOInterruptCB interrupt = {
      [](void* self) { return static_cast<Demuxer*>(self)->isStopped() ? 1 : 0; }, this};
  const std::optional<mode_t> type = fileTypeOf(location);
  if (options.onDamage && (type || location.isNetwork) && !hasExtension(location, kHlsExtensions)) {
    auto checked = std::make_unique<CheckedInput>(location, interrupt);
    checked_ = checked.get();
    io_ = ioFor(std::move(checked));
  }
  const bool isEndless = location.isNetwork ? checked_ != nullptr && !checked_->size()
                                            : type && type != S_IFREG && type != S_IFBLK;
  if (isEndless && options.onRecording) options.onRecording();
  open(location, interrupt, options.onDamage != nullptr);
  if (checked_ != nullptr) checked_->confirm(*input_->iformat);
  checkSamplesInReach(*input_, name_);
  const bool isLivePlaylist = hasExtension(location, kHlsExtensions) && input_->duration <= 0;
  if (isLivePlaylist && !isEndless && options.onRecording) options.onRecording();
  beforeDecoding(input_);
  const int result = watch([this] { return avformat_find_stream_info(input_.get(), nullptr); });
  if (!isStopped()) check(result, "understand " + name_);
}

void Demuxer::open(const Location& location, AVIOInterruptCB interrupt, bool checksParts) {
  const DamageHandler note = [this](const Damage& damage) { damage_.push_back(damage); };
  try {
    // A checked input that is stopped looks like an ordinary end to the demuxer, so the data before the stop
    // is still parsed.
    input_ =
        openSource(location, io_.get(), io_ ? AVIOInterruptCB{} : interrupt, checksParts ? note : nullptr);
  } catch (const Error& error) {
    // There is nothing to salvage, so the error names the loss that caused the failure.
    if (isLost()) damage_.push_back(*checked_->loss());
    if (damage_.empty() || error.status() != PXC_ERROR_FORMAT) throw;
    fail(PXC_ERROR_IO, "cannot read {}: {}", name_, damage_.front().cause);
  }
}

// Throws unless the data is to blame. A garbled size asks for more memory than FFmpeg allows.
void Demuxer::noteFailure(int result) {
  const bool isAtEnd = input_->pb != nullptr && avio_feof(input_->pb) != 0;
  if (!isAtEnd && result != AVERROR_INVALIDDATA && result != AVERROR(ENOMEM) &&
      result != AVERROR_PATCHWELCOME)
    check(result, "read " + name_);
  if (readFailure_) return;
  readFailure_ = Damage{isAtEnd ? Damage::Kind::CutOff : Damage::Kind::Corrupt,
                        fmt::format("a packet cannot be read ({})", errorText(result))};
}

// Some demuxers recover from damage, and report it only in their log.
int Demuxer::watch(const std::function<int()>& reading) {
  int result = 0;
  if (logsSkippedData(*input_, [&] { result = reading(); }) && !isLost() && !isStopped())
    damage_.push_back({Damage::Kind::Corrupt, "a part of it cannot be read"});
  return result;
}

// Returns false at the end. After unreadable data, it retries for as long as the demuxer makes progress.
bool Demuxer::read(AVPacket& packet) {
  for (int64_t failedAt = -1;;) {
    const int result = watch([&] { return av_read_frame(input_.get(), &packet); });
    if (result >= 0) return true;
    if (isStopped()) return false;
    if (result == AVERROR(EAGAIN)) continue;
    AVIOContext* io = input_->pb;
    if (io != nullptr && io->error != AVERROR_EOF) check(io->error, "read " + name_);
    if (result == AVERROR_EOF) return false;
    noteFailure(result);
    const int64_t position = io != nullptr ? avio_tell(io) : 0;
    if (position <= std::exchange(failedAt, position)) return false;
  }
}

void Demuxer::end() {
  hasEnded_ = true;
  if (checked_ != nullptr) checked_->finish();
  damage_ = takeDamage();
  if (isLost()) damage_.push_back(*checked_->loss());
  if (readFailure_ && damage_.empty() && !(checked_ != nullptr && checked_->hasTrailer()))
    damage_.push_back(*readFailure_);
}

Packet Demuxer::next() {
  Packet packet = makePacket();
  // The MPEG demuxers also flag the place where two recordings are joined, and a parser moves the flag to
  // another packet.
  const bool isJoinable = (input_->iformat->flags & AVFMT_TS_DISCONT) != 0;
  while (!hasEnded_) {
    if (!read(*packet)) break;
    if (readFailure_ && !isLost()) damage_.push_back(std::exchange(readFailure_, std::nullopt).value());
    if (av_packet_get_side_data(packet.get(), AV_PKT_DATA_ENCRYPTION_INFO, nullptr) != nullptr) {
      fail(PXC_ERROR_FORMAT,
           "{} is encrypted already (Common Encryption); 'pixelcrypt play' takes it as it is", name_);
    }
    if (isJoinable) joinParts(*packet);
    if (isJoinable || (packet->flags & AV_PKT_FLAG_CORRUPT) == 0) return packet;
    const bool isAtEnd = input_->pb != nullptr && avio_feof(input_->pb) != 0;
    if (!isLost())
      damage_.push_back({isAtEnd ? Damage::Kind::CutOff : Damage::Kind::Corrupt, "a packet is incomplete"});
    av_packet_unref(packet.get());
  }
  if (!hasEnded_) end();
  return nullptr;
}

std::vector<Damage> Demuxer::takeDamage() {
  std::vector<Damage> found = checked_ != nullptr ? checked_->takeDamage() : std::vector<Damage>{};
  std::ranges::move(std::exchange(damage_, {}), std::back_inserter(found));
  return found;
}

void Demuxer::joinParts(AVPacket& packet) {
  const AVRational timeBase = input_->streams[packet.stream_index]->time_base;
  StreamClock& clock = clocks_[packet.stream_index];
  if (packet.dts != AV_NOPTS_VALUE) {
    const int64_t shown = toMicroseconds(packet.pts != AV_NOPTS_VALUE ? packet.pts : packet.dts, timeBase);
    if (av_sat_add64(toMicroseconds(packet.dts, timeBase), kMinJump) < clock.latest) ++clock.part;
    clock.latest = toMicroseconds(packet.dts, timeBase);
    if (clock.part == partOffsets_.size()) partOffsets_.push_back(av_sat_sub64(end_, shown));
    end_ = std::max(end_, av_sat_add64(av_sat_add64(shown, partOffsets_[clock.part]),
                                       toMicroseconds(packet.duration, timeBase)));
  }
  const int64_t offset = toTicks(partOffsets_[clock.part], timeBase);
  for (int64_t* time : {&packet.pts, &packet.dts}) {
    if (*time != AV_NOPTS_VALUE) *time = av_sat_add64(*time, offset);
  }
}

}  // namespace pxc::media
