// The sending end of a desktop: pixels and requests go in, and messages come out. It already holds the
// plaintext, so it runs on the CPU.
#pragma once

#include "frames/desktop/control.h"
#include "frames/desktop/rate_control.h"
#include "frames/desktop/update_coder.h"
#include "frames/sender.h"

namespace pxc::frames {

struct DesktopSettings {
  int quality = 80;
  bool allowsLossy = true;
};

class DesktopSender : public NonCopyable {
 public:
  explicit DesktopSender(DesktopSettings settings);

  // With no damage given, or at a new size, the whole desktop counts as damaged.
  void update(const PixelView& desktop, std::optional<std::span<const Area>> damage);
  void setCursor(const PixelView& shape, Point hotSpot);
  void movePointer(Offset place) { pointer_ = place; }
  void setBudget(uint64_t bytes) { budget_ = bytes; }
  void accept(ByteView request);
  // Returns the next message, or nothing if there is none to send.
  Bytes next(int64_t time);
  void finish() { finishing_ = true; }

 private:
  void checkProcess() const;
  void openStream(const PublicKey& recipient);
  std::optional<Point> shownPointer() const;
  void planFrame(int64_t time, bool isKey);
  Bytes nextOfFrame(int64_t time);

  DesktopSettings settings_;
  pid_t process_;
  std::unique_ptr<Backend> backend_;
  Hpke hpke_;
  Workers workers_;

  RateControl rateControl_;
  uint64_t budget_ = UINT64_MAX;
  std::optional<Planner> planner_;
  std::optional<CodedRectangle> cursor_;
  Offset pointer_{-1, -1};

  PublicKey recipient_{};
  Bytes grant_;
  std::unique_ptr<Sender> stream_;
  std::vector<Region> unsent_;  // the rest of the current frame
  int frameQuality_ = 0;
  std::optional<Point> sentPointer_;
  uint64_t latestKeyFrame_ = 0;
  bool grantIsDue_ = false;
  bool keyFrameIsDue_ = false;
  bool cursorIsDue_ = false;
  bool finishing_ = false;
  bool ended_ = false;
};

}  // namespace pxc::frames
