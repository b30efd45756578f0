// A shared display with its server, and link endpoints that a test drives directly.
#pragma once

#include "apps/pixelcrypt-remote/link/link.h"
#include "tests/support/desktop.h"
#include "tests/support/thin_client.h"

namespace pxc::test {

bool says(const Process& process, std::string_view text);

struct Shared : Desktop {
  explicit Shared(Size size = {640, 400});

  // Starts the server, on the same port as before if there was one.
  void serve(const std::string& options = "", const std::string& keys = "--key key");
  // Runs a shell command in an xterm, and waits until that is on the screen.
  std::unique_ptr<Process> openTerminal(const std::string& options, const std::string& program) const;
  // Returns how many keys and buttons XTest holds down.
  int heldCount() const;
  bool holds(int count) const {
    return eventually([&] { return heldCount() == count; });
  }
  std::string textOf(const std::string& name) const;

  std::unique_ptr<Process> remoteServer;
  std::string address = "127.0.0.1:0";
};

class ManualLink : public NonCopyable {
 public:
  // Each throws unless the handshake succeeds.
  explicit ManualLink(const std::string& address, std::string_view key = Sandbox::kKey);
  ManualLink(const std::string& address, const remote::ServerKey& pinned);
  explicit ManualLink(const File& listener, EVP_PKEY* hostKey = nullptr);

  void send(const remote::Record& record);
  void acknowledge() { send(remote::recordOf(remote::Receipt{link_->arrival()})); }
  // Skips records of other kinds. Returns nothing on a timeout.
  std::optional<Bytes> await(remote::RecordKind kind,
                             remote::Clock::duration timeout = std::chrono::minutes(1));

 private:
  void open(File socket);

  remote::Tls tls_;
  std::optional<remote::Link> link_;
};

struct ManualViewer {
  explicit ManualViewer(const std::string& address);

  // Applies and acknowledges messages until none has arrived for the `quiet` time.
  Messages catchUp(remote::Clock::duration quiet = std::chrono::milliseconds(200));
  // Receives until the viewer shows the display's picture.
  Messages follow(const Shared& shared);

  Receiving receiver;
  ManualLink link;
};

}  // namespace pxc::test
