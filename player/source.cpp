#include "player/source.h"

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

std::unique_ptr<media::Source> openSource(const pxc_player_source& source) {
  if ((source.location == nullptr) == (source.read == nullptr))
    fail(PXC_ERROR_ARGUMENT, "give either a location or a read callback");
  if (source.read != nullptr)
    return std::make_unique<media::Source>(std::make_unique<CallbackStream>(source));
  return std::make_unique<media::Source>(
      media::Location(source.location, std::bind_front(reporterOf(source), api::Report::Notice)));
}

}  // namespace pxc::player
