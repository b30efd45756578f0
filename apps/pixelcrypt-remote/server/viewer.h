// The server's side of one viewer. Each has its own sender, so each gets frames at its own pace.
#pragma once

#include "api/owners.h"
#include "apps/pixelcrypt-remote/commands.h"
#include "apps/pixelcrypt-remote/server/clipboard.h"
#include "apps/pixelcrypt-remote/server/handshake_queue.h"
#include "apps/pixelcrypt-remote/server/injector.h"
#include "apps/pixelcrypt-remote/server/pacer.h"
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
  Viewer(IncomingLink incoming, Controls controls, const ServeOptions& options);
  ~Viewer() override;

  const Link& link() const { return link_; }
  const std::string& name() const { return name_; }

  // These three throw if the viewer must be dropped.
  void checkUser(const Users& users);
  void receiveRecords();
  void sendUpdate(const Screen& screen);

  // Until the viewer is ready, changes are only accumulated.
  bool isReady() const;
  Clock::time_point linkFreeAt() const { return pacer_.freeAt(); }
  void note(const ScreenChanges& changes);
  void noteCopy(const Bytes& text) { copied_ = text; }
  bool listens() const { return listens_; }
  // Throws if the viewer must be dropped.
  void sendAudio(const std::vector<Bytes>& packets);

 private:
  void releaseInput();
  void take(const Record& record);
  bool awaitsEcho() const;
  void catchUp(const Screen& screen);
  void sendMessage(uint64_t budget);

  Link link_;
  std::optional<age::Recipient> user_;
  std::string name_;
  Controls controls_;
  DesktopSenderHandle sender_;
  ScreenChanges missed_;
  std::optional<Bytes> copied_;
  Pacer pacer_;
  Clock::time_point inputAt_;
  bool hasNews_ = false;
  bool listens_ = false;
  bool wasListed_ = true;
};

}  // namespace pxc::remote
