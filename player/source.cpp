#include "player/source.h"

#include "base/c_boundary.h"

namespace pxc::player {
namespace {

class CallbackStream : public media::ByteStream {
 public:
  explicit CallbackStream(const pxc_player_source& source) : source_(source) {}

  size_t read(MutableBytes to) override {
    const int64_t count = source_.read(source_.user, to.data(), to.size());
    if (count < 0 || count > std::ssize(to)) fail(PXC_ERROR_IO, "the read callback returned {}", count);
    return count;
  }
  std::optional<uint64_t> size() const override {
    return source_.size > 0 ? std::optional(source_.size) : std::nullopt;
  }
  bool canSeek() const override { return source_.seek != nullptr; }
  void seek(uint64_t offset) override {
    if (const int result = source_.seek(source_.user, offset); result != 0)
      fail(PXC_ERROR_IO, "the seek callback returned {}", result);
  }

 private:
  pxc_player_source source_;
};

pxc_player_message_kind messageKindOf(api::Report report) {
  if (report == api::Report::Notice) return PXC_PLAYER_NOTICE;
  return report == api::Report::Warning ? PXC_PLAYER_WARNING : PXC_PLAYER_RISK;
}

}  // namespace

api::Reporter reporterOf(const pxc_player_source& source) {
  return [message = source.message, user = source.user](api::Report report, std::string_view text) {
    if (message != nullptr) message(user, messageKindOf(report), std::string(text).c_str());
  };
}

media::ProtectedFile openSource(const pxc_player_source& source) {
  if ((source.location == nullptr) == (source.read == nullptr))
    fail(PXC_ERROR_ARGUMENT, "give either a location or a read callback");
  if (source.more_location_count > 0 && (source.location == nullptr || source.more_locations == nullptr))
    fail(PXC_ERROR_ARGUMENT, "more locations need a first one, and a list");
  if (source.read != nullptr)
    return media::ProtectedFile(std::make_unique<media::Source>(std::make_unique<CallbackStream>(source)));
  const media::NoticeHandler onNotice = std::bind_front(reporterOf(source), api::Report::Notice);
  std::vector locations = {media::Location(source.location, onNotice)};
  for (const char* location : std::span(source.more_locations, source.more_location_count))
    locations.emplace_back(&required(location, "a location"), onNotice);
  return media::ProtectedFile(locations);
}

}  // namespace pxc::player
