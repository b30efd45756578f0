#include <unistd.h>

#include "tests/shield/shielding_vault.h"

namespace pxc::test {

TEST_SUITE_BEGIN("shield/command");

TEST_CASE_FIXTURE(ShieldingVault, "exit status and signals pass through") {
  CHECK(run(shielded("sh -c 'exit 42'")).status == 42);
  for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
    const auto sleeper = start("exec " + shielded("sh -c 'echo asleep; exec sleep 600'"));
    REQUIRE(eventually([&] { return sleeper->output() == "asleep\n"; }));
    kill(-sleeper->id(), signal);
    const Outcome outcome = sleeper->wait();
    CHECK(outcome.status == 128 + signal);
    CHECK(outcome.output == "asleep\n");
  }
  CHECK(run(shielded("bash -c 'trap \"exit 7\" USR1; kill -USR1 $$; sleep 5'")).status == 7);
}

TEST_CASE_FIXTURE(ShieldingVault, "the program gets its arguments, descriptors and signal dispositions") {
  for (const std::string command : {"printf '<%s>' --window '' 'a b' -- -h", "ls /proc/self/fd",
                                    "grep -E 'Sig(Blk|Ign)' /proc/self/status"})
    CHECK(must("trap '' HUP; " + shielded(command)).output == must("trap '' HUP; " + command).output);
  // The pager must not hold the pipe open.
  must("mkfifo done");
  CHECK(must(shielded("sh -c 'echo sent; exec >&-; read word <done'") + " 2>/dev/null | { cat; echo >done; }")
            .output == "sent\n");
}

TEST_CASE_FIXTURE(ShieldingVault, "a program that would run unshielded is refused, with a hint") {
  need({"cc"});
  must(
      "echo 'int main(void) { return 0; }' | cc -static -x c - -o static && cp /bin/true setuid && "
      "chmod u+s setuid && echo \"#!$PWD/static\" >script && echo true >text && chmod +x script text");
  for (const std::string through : {"", "env "}) {
    const int status = through.empty() ? 1 : 126;
    mustFail(shielded(through + "./static"), status,
             "statically linked, and so would not load the shield; use a");
    mustFail(shielded(through + "./script"), status, "static is statically linked");
    mustFail(shielded(through + "./setuid"), status, "is setuid, setgid or has file capabilities");
  }
  must("cp static 'odd\x1b\xc2\x9b\xe2\x80\x8f\xff'");
  mustFail(shielded("sh -c './odd*'"), 126, "./odd??????? is statically linked");
  mustFail(shielded("./odd*"), 1, R"(./odd\x1b\xc2\x9b\xe2\x80\x8f\xff is statically linked)");
  mustFail(shielded("./text"), 1, "#!/bin/sh");
  mustFail(shielded("no-such-program"), 1, "there is no program 'no-such-program'");
}

TEST_CASE_FIXTURE(ShieldingVault, "programs for Go, musl or 32 bits are refused") {
  need({"cc"});
  write("main.c", viewOf("int main(void) { return 0; }\n"));
  write("note.s",
        viewOf(".section .note.go.buildid, \"a\", @note\n.balign 4\n.long 4, 0, 4\n.ascii \"Go\\0\\0\"\n"));
  must(
      "cc main.c note.s -z noexecstack -o go && cc main.c -Wl,-I,/lib/ld-musl-x86_64.so.1 -o musl && "
      "cc main.c -o narrow && printf '\\1' | dd of=narrow bs=1 seek=4 conv=notrunc");
  mustFail(shielded("./go"), 1, "is written in Go");
  mustFail(shielded("./musl"), 1, "does not use glibc");
  mustFail(shielded("./narrow"), 1, "is not a program for x86-64");
}

TEST_CASE_FIXTURE(ShieldingVault, "a program cannot load a second libc") {
  need({"cc"});
  write("main.c", viewOf(R"(#include <dlfcn.h>
    #include <stdio.h>
    int main(void) {
      printf("base %d\n", dlmopen(LM_ID_BASE, "libm.so.6", RTLD_NOW) != NULL);
      puts(dlmopen(LM_ID_NEWLM, "libm.so.6", RTLD_NOW) != NULL ? "loaded" : dlerror());
    })"));
  CHECK(must("cc -D_GNU_SOURCE main.c -o loader && ./loader").says("base 1\nloaded"));
  const Outcome outcome = must(shielded("./loader"));
  CHECK(outcome.says("a second, unshielded libc; use dlopen"));
  CHECK(outcome.says("base 1\nlibm.so.6: invalid target namespace"));
}

TEST_CASE_FIXTURE(ShieldingVault, "core dumps leave out the memory of a program and of its children") {
  const std::string dumpingAll = "echo 0x3f >/proc/$$/coredump_filter; ";
  const std::string child = "sh -c 'env -i cat /proc/self/coredump_filter; true'";
  CHECK(must(dumpingAll + child).output == "0000003f\n");
  CHECK(must(dumpingAll + shielded(child)).output == "00000000\n");
}

TEST_CASE_FIXTURE(ShieldingVault, "bad options are refused before the program starts") {
  for (const char* window : {"--window 3", "--window 0", "--window -1"})
    mustFail(shielded("touch ran", window), 2,
             "too small to make progress, as one instruction can need 4 pages");
  mustFail(shielded("touch ran", "--window 65537"), 2, "at most 65536");
  mustFail(shielded("touch ran", "--window many"), 2, "--window");
  mustFail(shielded("touch ran", "--idle nan"), 2, "--idle is from");
  mustFail("pixelcrypt-shield", 2, "COMMAND");
  mustFail(shielded("touch ran", "--socket nowhere"), 1, "nowhere");
}

TEST_CASE_FIXTURE(ShieldingVault, "the library alone runs no program") {
  mustFail(fmt::format("LD_PRELOAD=$(realpath '{}/../../lib/libpixelcrypt-shield.so') touch ran",
                       testsFolder().native()),
           1, "start the program with pixelcrypt-shield");
}

TEST_CASE_FIXTURE(ShieldingVault, "a program that reaps orphans does not wait for its pager") {
  need({"perl"});
  // 157 is prctl, and 36 makes the process a subreaper, which lasts through exec.
  CHECK(must("timeout 60 perl -e 'syscall(157, 36, 1) == 0 or die; exec @ARGV' " +
             shielded(R"(perl -e 'fork or exit; 1 while wait > 0; print "reaped"')"))
            .says("reaped"));
}

TEST_SUITE_END();

TEST_CASE_FIXTURE(ShieldingVault, "a user without userfaultfd is told how to get it" *
                                      doctest::test_suite("shield/command:rights")) {
  if (geteuid() != 0) skipSuite("only root can act as other users");
  need({"setpriv"});
  const std::string other = "setpriv --reuid=4001 --regid=4001 --clear-groups ";
  if (run("grep -q 1 /proc/sys/vm/unprivileged_userfaultfd || " + other + "test -w /dev/userfaultfd")
          .status == 0)
    skipSuite("every user may use userfaultfd here");
  must(
      fmt::format("mkdir bin lib && cd '{0}/../..' && cp bin/pixelcrypt-shield \"$OLDPWD/bin\" && "
                  "cp lib/libpixelcrypt-shield.so \"$OLDPWD/lib\" && chmod -R a+rX \"$OLDPWD\"/{{bin,lib}}",
                  testsFolder().native()));
  mustFail(other + "bin/" + shielded("echo ran"), 1,
           "user 4001 may not use userfaultfd; give it read and write access to /dev/userfaultfd");
}

TEST_CASE_FIXTURE(ShieldingVault, "the installed program finds the installed library" *
                                      doctest::test_suite("shield/command:install")) {
  need({"cmake"});
  must(fmt::format("cmake --install '{}' --prefix prefix", (testsFolder() / "../..").native()));
  CHECK(must("prefix/bin/" + shielded("grep libpixelcrypt-shield /proc/self/maps")).says("/work/prefix/lib"));
}

}  // namespace pxc::test
