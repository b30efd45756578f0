#include "media/cenc/key_trial.h"

#include "media/cenc/plausibility.h"

namespace pxc::media {
namespace {

// There are several trials, so that a single damaged sample does not cost the whole file.
constexpr int kPictureTrials = 3;
constexpr int kAudioTrials = 15;
// WebM's times are whole milliseconds.
constexpr int64_t kMaxTimeRounding = 1000;

}  // namespace

// One picture that is plausible proves the key. Noise sometimes decodes as audio, so that needs a majority.
bool KeyTrial::wants(uint32_t track, const KeyId& keyId) const {
  const auto found = scores_.find({keyId, track});
  if (found == scores_.end()) return true;
  const Score& score = found->second;
  return score.canTell && (score.isPicture ? score.failed == score.tried : score.tried < kAudioTrials);
}

bool KeyTrial::wants(const TrackPacket& packet) const {
  return packet.protection && isKeyFrame(*packet.packet) && wants(packet.track, packet.protection->keyId);
}

// Nearly any bytes decode as Opus. But a true packet lasts as long as the one before, or else that one ends
// where this one starts.
bool KeyTrial::keepsTime(Score& score, const TrackPacket& packet, ByteView plaintext) {
  if (packet.format->parameters->codec_id != AV_CODEC_ID_OPUS) return true;
  const int64_t time = timeBaseOf(packet.format->timeBase).microseconds(packet.packet->pts);
  const int64_t duration = opusDurationOf(plaintext);
  const auto before = std::exchange(score.latest, {{time, duration}});
  return !before || before->second == duration ||
         std::abs(before->first + before->second - time) <= kMaxTimeRounding;
}

void KeyTrial::add(const TrackPacket& packet, ByteView plaintext) {
  if (!wants(packet)) return;
  const CencTrack& track = *packet.format;
  const auto [found, isNew] = scores_.try_emplace({packet.protection->keyId, packet.track});
  Score& score = found->second;
  if (isNew) score = {track.isPicture(), canTellNoise(track), track.codecLabel()};
  if (!score.canTell) return;
  ++score.tried;
  if (!keepsTime(score, packet, plaintext) || !isPlausible(packet, plaintext)) ++score.failed;
  if (score.tried == (score.isPicture ? kPictureTrials : kAudioTrials))
    judge(packet.protection->keyId, score);
}

bool KeyTrial::hasFailed(const Score& score) {
  return score.canTell && (score.isPicture ? score.failed == score.tried : 2 * score.failed > score.tried);
}

void KeyTrial::judge(const KeyId& id, const Score& score) {
  if (!hasFailed(score)) return;
  fail(PXC_ERROR_WRONG_KEY, "wrong key for key id {}, or a damaged file: its {} cannot be decoded", toHex(id),
       score.isPicture ? "pictures" : "audio");
}

void KeyTrial::judgeAtOnce(const TrackPacket& packet) const {
  judge(packet.protection->keyId, scores_.at({packet.protection->keyId, packet.track}));
}

void KeyTrial::finish() const {
  for (const auto& [use, score] : scores_) judge(use.first, score);
}

bool KeyTrial::hasOpenedEachTrack() const {
  std::map<uint32_t, bool> isOpened;
  for (const auto& [use, score] : scores_) isOpened[use.second] |= !hasFailed(score);
  return std::ranges::all_of(isOpened, [](const auto& track) { return track.second; });
}

std::vector<std::string> KeyTrial::uncheckedKeys() const {
  std::map<KeyId, std::string> unchecked;
  for (const auto& [use, score] : scores_) unchecked.emplace(use.first, score.codec);
  for (const auto& [use, score] : scores_) {
    if (score.canTell) unchecked.erase(use.first);
  }
  std::vector<std::string> words;
  for (const auto& [id, codec] : unchecked) words.push_back(fmt::format("key id {} ({})", toHex(id), codec));
  return words;
}

}  // namespace pxc::media
