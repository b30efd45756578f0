// The server's side of one viewer. Each has its own sender, so each gets frames at its own pace.
#pragma once

#include "api/owners.h"
#include "apps/pixelcrypt-remote/server/handshake_queue.h"
#include "apps/pixelcrypt-remote/server/injector.h"
#include "apps/pixelcrypt-remote/server/screen.h"

namespace pxc::remote {

class Viewer : public NonCopyable {
 public:
  Viewer(IncomingLink incoming, Injector& injector);
  ~Viewer() override;

  const Link& link() const { return link_; }
  const std::string& name() const { return name_; }

  // These two throw if the viewer must be dropped.
  void receiveRecords();
  void sendUpdate(const Screen& screen);

  // Until the viewer is ready, changes are only accumulated.
  bool isReady() const;
  void note(const ScreenChanges& changes);

 private:
  void take(const Record& record);
  void catchUp(const Screen& screen);

  Link link_;
  std::string name_;
  Injector& injector_;
  DesktopSenderHandle sender_;
  ScreenChanges missed_;
  int unacknowledged_ = 0;
};

}  // namespace pxc::remote
