#include "tests/support/web_server.h"

#include <arpa/inet.h>
#include <sys/socket.h>

#include <csignal>
#include <fstream>
#include <list>

namespace pxc::test {
namespace {

File tcpSocket() { return {socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "a socket"}; }

sockaddr_in loopbackAt(int port) {
  return {.sin_family = AF_INET,
          .sin_port = htons(static_cast<uint16_t>(port)),
          .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

int listenOnLoopback(const File& socket, int backlog) {
  sockaddr_in address = loopbackAt(0);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  REQUIRE(bind(socket.descriptor(), generic, size) == 0);
  REQUIRE(listen(socket.descriptor(), backlog) == 0);
  REQUIRE(getsockname(socket.descriptor(), generic, &size) == 0);
  return ntohs(address.sin_port);
}

void readHead(Exchange& exchange) {
  const std::string& head = exchange.head;
  const size_t pathStart = head.find(' ') + 1;
  exchange.path = head.substr(pathStart, head.find(' ', pathStart) - pathStart);
  constexpr std::string_view kRange = "Range: bytes=";
  const size_t range = head.find(kRange);
  if (range == std::string::npos) return;
  exchange.start = std::stoul(head.substr(range + kRange.size()));
  const std::string last = head.substr(head.find('-', range) + 1);
  if (last[0] != '\r') exchange.end = std::stoul(last) + 1;
}

}  // namespace

void Exchange::reply(std::string_view status, std::string_view headers) const {
  send(viewOf(
      fmt::format("HTTP/1.1 {}\r\n{}Content-Length: 0\r\nConnection: close\r\n\r\n", status, headers)));
}

void Exchange::redirect(std::string_view location) const {
  reply("302 Found", fmt::format("Location: {}\r\n", location));
}

ByteView Exchange::begin(ByteView file, bool ranges, std::string_view headers) const {
  if (ranges && start >= file.size()) {
    reply("416 Range Not Satisfiable");
    return {};
  }
  const ByteView body = ranges ? file.first(std::min(end, file.size())).subspan(start) : file;
  const std::string status = ranges ? fmt::format("206 Partial Content\r\nContent-Range: bytes {}-{}/{}",
                                                  start, start + body.size() - 1, file.size())
                                    : "200 OK";
  send(viewOf(fmt::format("HTTP/1.1 {}\r\n{}Content-Length: {}\r\nConnection: close\r\n\r\n", status, headers,
                          body.size())));
  return body;
}

void Exchange::serveFolder(const std::filesystem::path& folder) const {
  std::ifstream file(folder / path.substr(1, path.find('?') - 1), std::ios::binary);
  if (!file) return reply("404 Not Found");
  serve(Bytes(std::istreambuf_iterator<char>(file), {}));
}

WebServer::WebServer(Handler handler, const std::filesystem::path& identity)
    : handler_(std::move(handler)), socket_(tcpSocket()), port_(listenOnLoopback(socket_, 64)) {
  if (!identity.empty()) {
    tls_.reset(SSL_CTX_new(TLS_server_method()));
    REQUIRE(SSL_CTX_use_certificate_chain_file(tls_.get(), identity.c_str()) == 1);
    REQUIRE(SSL_CTX_use_PrivateKey_file(tls_.get(), identity.c_str(), SSL_FILETYPE_PEM) == 1);
  }
  listener_ = std::jthread([this] {
    // OpenSSL writes with no MSG_NOSIGNAL.
    sigset_t brokenPipe;
    sigemptyset(&brokenPipe);
    sigaddset(&brokenPipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &brokenPipe, nullptr);
    std::list<File> clients;
    std::vector<std::jthread> threads;
    for (int client = 0; (client = accept4(socket_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
      ++connections_;
      threads.emplace_back([this, &connection = clients.emplace_back(client, "a connection")] {
        answer(connection);
        shutdown(connection.descriptor(), SHUT_RDWR);
      });
    }
    for (const File& client : clients) shutdown(client.descriptor(), SHUT_RDWR);
  });
}

WebServer::WebServer(Bytes contents, bool ranges)
    : WebServer([contents = std::move(contents), ranges](const Exchange& exchange) {
        exchange.path.starts_with("/sealed") ? exchange.serve(contents, ranges)
                                             : exchange.reply("404 Not Found");
      }) {}

WebServer::~WebServer() {
  {
    const std::lock_guard lock(mutex_);
    ending_ = true;
  }
  changed_.notify_all();
  shutdown(socket_.descriptor(), SHUT_RDWR);
}

std::string WebServer::url(std::string_view path) const {
  return fmt::format("{}://127.0.0.1:{}{}", tls_ ? "https" : "http", port_, path);
}

std::vector<std::string> WebServer::requests() const {
  const std::lock_guard lock(mutex_);
  return requests_;
}

void WebServer::stall(std::chrono::milliseconds time) const {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, time, [this] { return ending_; });
}

void WebServer::answer(const File& connection) {
  Owned<BIO, BIO_free_all> bio(BIO_new_socket(connection.descriptor(), BIO_NOCLOSE));
  if (tls_) bio.reset(BIO_push(BIO_new_ssl(tls_.get(), 0), bio.release()));
  Exchange exchange{*this, [&](ByteView bytes) {
                      for (size_t count = 0; !bytes.empty(); bytes = bytes.subspan(count)) {
                        if (BIO_write_ex(bio.get(), bytes.data(), bytes.size(), &count) != 1) return false;
                      }
                      return true;
                    }};
  for (char byte = 0; !exchange.head.ends_with("\r\n\r\n"); exchange.head += byte) {
    if (BIO_read(bio.get(), &byte, 1) != 1) return;
  }
  readHead(exchange);
  latestStart_ = exchange.start;
  {
    const std::lock_guard lock(mutex_);
    exchange.number = requests_.size();
    requests_.push_back(exchange.head);
  }
  handler_(exchange);
}

SilentPort::SilentPort(bool full)
    : socket_(tcpSocket()), filler_(tcpSocket()), port_(listenOnLoopback(socket_, full ? 0 : 64)) {
  const sockaddr_in address = loopbackAt(port_);
  if (full)
    REQUIRE(connect(filler_.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
}

}  // namespace pxc::test
