#include "tests/apps/pixelcrypt-remote/remote.h"

#include "tests/support/remote_server.h"

#include <csignal>

namespace pxc::test {

using remote::Clock;
using remote::RecordKind;

bool says(const Process& process, std::string_view text) {
  const bool said = eventually([&] { return process.output().find(text) != std::string::npos; });
  if (!said) MESSAGE(process.output());
  return said;
}

Shared::Shared(Size size) : Desktop(size) {
  need({"xinput", "xsetroot", "xterm"});
  serve();
}

void Shared::serve(const std::string& options, const std::string& keys) {
  remoteServer.reset();
  RemoteServer started(*this, address, options, keys);
  remoteServer = std::move(started.process);
  address = started.address;
}

std::unique_ptr<Process> Shared::openTerminal(const std::string& options, const std::string& program) const {
  auto terminal =
      start(fmt::format("{}LC_ALL=C.UTF-8 exec xterm {} -e bash -c '{}'", display, options, program));
  REQUIRE(
      eventually([&] { return run(display + "xdotool search --onlyvisible --class xterm").status == 0; }));
  return terminal;
}

int Shared::heldCount() const {
  return std::stoi(run(display + "for device in keyboard pointer; do xinput query-state \"Virtual core XTEST "
                                 "$device\"; done | grep -c =down")
                       .output);
}

std::string Shared::textOf(const std::string& name) const {
  const Bytes bytes = read(name);
  return {bytes.begin(), bytes.end()};
}

ManualLink::ManualLink(const std::string& address, std::string_view key)
    : tls_(remote::End::Viewer, {hex(key)}) {
  open(remote::startConnecting(remote::resolve(address).front()));
}

ManualLink::ManualLink(const std::string& address, const remote::ServerKey& pinned)
    : tls_(remote::End::Viewer, {.pinned = pinned}) {
  open(remote::startConnecting(remote::resolve(address).front()));
}

ManualLink::ManualLink(const File& listener, EVP_PKEY* hostKey)
    : tls_(remote::End::Server, {hex(Sandbox::kKey), hostKey}) {
  remote::waitFor({{listener.descriptor(), POLLIN}}, std::chrono::minutes(2));
  remote::Address peer;
  open(remote::acceptFrom(listener, peer).value());
}

void ManualLink::open(File socket) {
  std::signal(SIGPIPE, SIG_IGN);  // NOLINT(cert-err33-c)
  link_.emplace(tls_, std::move(socket));
  while (!link_->handshake()) remote::waitFor({link_->awaited()}, remote::kPingInterval);
}

void ManualLink::send(const remote::Record& record) {
  link_->send(record);
  link_->flush();
}

std::optional<Bytes> ManualLink::await(RecordKind kind, Clock::duration timeout) {
  for (const Clock::time_point end = Clock::now() + timeout;;) {
    std::optional<remote::Record> record = link_->receive();
    if (record && record->kind == kind) return std::move(record->body);
    if (record) continue;
    link_->flush();
    if (Clock::now() > end) return std::nullopt;
    remote::waitFor({link_->awaited()}, std::chrono::milliseconds(20));
  }
}

ManualViewer::ManualViewer(const std::string& address) : link(address) {
  link.send({RecordKind::Request, receiver.request()});
}

Messages ManualViewer::catchUp(Clock::duration quiet) {
  Messages messages;
  while (std::optional<Bytes> message = link.await(RecordKind::Message, quiet)) {
    REQUIRE(receiver.apply({messages.emplace_back(std::move(*message))}) == PXC_OK);
    link.send({RecordKind::Done});
  }
  return messages;
}

Messages ManualViewer::follow(const Shared& shared) {
  Messages all;
  REQUIRE(eventually([&] {
    for (Bytes& message : catchUp()) all.push_back(std::move(message));
    return receiver.state.pictures > 0 && receiver.shows(Surface(shared.screenshot()));
  }));
  return all;
}

}  // namespace pxc::test
