// The server's side of one viewer. Each has its own sender, so each gets frames at its own pace.
#pragma once

#include "api/owners.h"
#include "apps/pixelcrypt-remote/server/clipboard.h"
#include "apps/pixelcrypt-remote/server/handshake_queue.h"
#include "apps/pixelcrypt-remote/server/injector.h"
#include "apps/pixelcrypt-remote/server/screen.h"

namespace pxc::remote {

// What a viewer may change. Each is null where the server does not allow that.
struct Controls {
  Injector* injector;
  Clipboard* clipboard;
  std::optional<Size>* wantedSize;
};

class Viewer : public NonCopyable {
 public:
  Viewer(IncomingLink incoming, Controls controls, uint64_t quality);
  ~Viewer() override;

  const Link& link() const { return link_; }
  const std::string& name() const { return name_; }

  // These two throw if the viewer must be dropped.
  void receiveRecords();
  void sendUpdate(const Screen& screen);

  // Until the viewer is ready, changes are only accumulated.
  bool isReady() const;
  void note(const ScreenChanges& changes);
  void noteCopy(const Bytes& text) { copied_ = text; }

 private:
  void releaseInput();
  void take(const Record& record);
  void catchUp(const Screen& screen);

  Link link_;
  std::string name_;
  Controls controls_;
  DesktopSenderHandle sender_;
  ScreenChanges missed_;
  std::optional<Bytes> copied_;
  int unacknowledged_ = 0;
};

}  // namespace pxc::remote
