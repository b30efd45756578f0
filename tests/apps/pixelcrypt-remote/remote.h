// A shared display with its server, and ends of the link that a test works by hand.
#pragma once

#include "apps/pixelcrypt-remote/link/link.h"
#include "tests/support/desktop.h"
#include "tests/support/thin_client.h"

namespace pxc::test {

bool says(const Process& process, std::string_view text);

struct Shared : Desktop {
  explicit Shared(Size size = {640, 400});

  // On the same port as before, if there was one.
  void serve();
  // Its program is a shell command. Waits until it is on the screen.
  std::unique_ptr<Process> openTerminal(const std::string& options, const std::string& program) const;
  // Of the keys and buttons that XTest holds down.
  int heldCount() const;
  bool holds(int count) const {
    return eventually([&] { return heldCount() == count; });
  }
  std::string textOf(const std::string& name) const;

  std::unique_ptr<Process> sharer;
  std::string address = "127.0.0.1:0";
};

class HandLink : public NonCopyable {
 public:
  // Each throws unless the handshake succeeds.
  explicit HandLink(const std::string& address, std::string_view key = Sandbox::kKey);
  explicit HandLink(const File& listener);

  void send(const remote::Record& record);
  // Passes over records of other kinds. Nothing if none comes in time.
  std::optional<Bytes> await(remote::RecordKind kind, remote::Clock::duration most = std::chrono::minutes(1));

 private:
  void open(File socket);

  remote::Tls tls_;
  std::optional<remote::Link> link_;
};

struct HandViewer {
  explicit HandViewer(const std::string& address);

  // Applies and answers messages until there has been none for that long.
  Messages catchUp(remote::Clock::duration quiet = std::chrono::milliseconds(200));
  // Goes on until it has the display's picture.
  Messages follow(const Shared& shared);

  Receiving receiver;
  HandLink link;
};

}  // namespace pxc::test
