// The server's side of one viewer. Each has its own sender, so each gets frames at its own pace.
#pragma once

#include "api/owners.h"
#include "apps/pixelcrypt-remote/server/handshake_queue.h"
#include "apps/pixelcrypt-remote/server/injector.h"
#include "apps/pixelcrypt-remote/server/screen.h"

namespace pxc::remote {

class Viewer : public NonCopyable {
 public:
  Viewer(Arrival arrival, Injector& injector);
  ~Viewer() override;

  const Link& link() const { return link_; }
  const std::string& name() const { return name_; }

  // These two throw if it must be dropped.
  void listen();
  void speak(const Screen& screen);

  // Until it is, changes are only noted.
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
  int unanswered_ = 0;
};

}  // namespace pxc::remote
