// Standard descriptors that are closed, and outputs that are open descriptors.
#include "tests/support/sandbox.h"

namespace pxc::test {
namespace {

struct Redirections : Sandbox {
  Redirections() {
    need({"openssl"});
    write("in", randomBytes(1000, 1));
    // The second key makes the programs say which they use.
    must(fmt::format("echo 01:{} >>key; openssl enc -aes-128-ecb -K {} -in in -out expected", kKeyId, kKey));
  }

  // The limit ends a command that feeds on its own output.
  const std::string encrypt =
      "ulimit -f 4096; pixelcrypt cipher encrypt --cipher aes-128-ecb --backend cpu --key key ";
};

}  // namespace

TEST_SUITE_BEGIN("apps/pixelcrypt/descriptor");

TEST_CASE_FIXTURE(Redirections, "with standard descriptors closed, no message lands in the output") {
  CHECK(must(encrypt + "in out").says("using the first"));
  for (const char* closing : {"2>&-", ">&- 2>&-", "<&- 2>&-", "<&- >&- 2>&-"}) {
    must(fmt::format("{}--force in out {} && cmp out expected", encrypt, closing));
  }
  must(encrypt + "in - <&- 2>&- >piped && cmp piped expected");
}

TEST_CASE_FIXTURE(Redirections, "a closed descriptor is an error to read or write") {
  mustFail(encrypt + "- out <&-", 1, "cannot read standard input");
  mustFail(encrypt + "/dev/stdin out <&-", 1, "cannot read /dev/stdin");
  mustFail(encrypt + "in - >&-", 1, "standard output is not open for writing");
  mustFail(encrypt + "in /dev/stdout --force >&-", 1, "/dev/stdout is not open for writing");
  mustFail(encrypt + "in /dev/fd/7 --force 7<expected", 1, "/dev/fd/7 is not open for writing");
}

TEST_CASE_FIXTURE(Redirections, "an output that is an input or the key file is refused, by any name") {
  must("ln in hard && ln -s /dev/stdout link");
  const Bytes input = read("in");
  const Bytes key = read("key");
  for (const char* files :
       {"in - >>in", "in - >>hard", "in - 1<>in", "- - <in >>in", "- in <in", "/dev/stdin - <in >>in",
        "/dev/fd/7 in 7<in", "in /dev/stdout >>in", "in /dev/fd/7 7>>in", "in /proc/self/fd/7 7>>in",
        "in link >>in", "in - >>key", "in /dev/fd/7 7>>key"})
    mustFail(encrypt + "--force " + files, 2, "is also an input");
  for (const char* command : {"pack", "unpack"}) {
    for (const char* files : {"in -o - >>in", "- -o /dev/stdout <in >>in", "in -o - >>key"})
      mustFail(fmt::format("pixelcrypt {} --key key --force {}", command, files), 2, "is also an input");
  }
  mustFail("pixelcrypt keygen -o /dev/stdout >>key", 2, "only to a file");
  CHECK(read("in") == input);
  CHECK(read("key") == key);
  must(encrypt + "- - </dev/null >/dev/null");
}

TEST_CASE_FIXTURE(Redirections, "an output that names a descriptor is written where that stands") {
  must("ln -s /dev/stdout link; { echo before; cat expected; echo after; } >whole");
  for (const char* output : {"--force /dev/stdout", "/dev/stdout", "--force /dev/fd/7 7>&1",
                             "--force /proc/self/fd/1", "--force /proc/thread-self/fd/1", "--force link"}) {
    must(fmt::format("echo before >log; {{ {}in {}; echo after; }} >>log; cmp log whole", encrypt, output));
    must(fmt::format("{{ echo before; {}in {}; echo after; }} >log; cmp log whole", encrypt, output));
  }
  must("echo before >log; exec 7>>log; " + encrypt +
       "--force in /proc/$$/fd/7; echo after >&7; cmp log whole");
}

TEST_CASE_FIXTURE(Redirections, "pack, unpack and the benchmark add to a log too") {
  engine();
  const std::string video = absolute(dataFile("media/odd-size.mp4"));
  must(fmt::format("echo before >log; pixelcrypt pack '{}' --key key --force -o /dev/stdout >>log 2>&-",
                   video));
  must("head -n 1 log | grep -x before && tail -c +8 log >sealed");
  must("echo before >log; pixelcrypt unpack sealed --key key -o - >>log 2>&-");
  CHECK(toHex(ByteView(read("log")).first(11)) == toHex(viewOf("before\n\x1a\x45\xdf\xa3")));
  must("echo before >log; pixelcrypt-bench vk/aes-128-ctr --size 1 --warm-up 0 --json /dev/fd/7 7>>log");
  CHECK(must("head -n 2 log").output.starts_with("before\n{"));
}

TEST_SUITE_END();

}  // namespace pxc::test
