// encrypt, decrypt and keygen --identity, alone and with age itself.
#include "age/host/pipeline.h"
#include "age/identity_file.h"
#include "tests/support/memory_scan.h"

namespace pxc::test {
namespace {

struct AgeCommands : Sandbox {
  AgeCommands() {
    write("in", randomBytes(1200000, 1));
    must("pixelcrypt keygen --identity -o me >me.pub && pixelcrypt encrypt -R me.pub -o in.age in");
  }

  // Runs the command on a pseudo-terminal, and types each answer once its prompt has appeared.
  Outcome typing(const std::string& command,
                 const std::vector<std::pair<const char*, const char*>>& answers = {}) const {
    need({"script"});
    std::string typist;
    for (const auto& [prompt, answer] : answers)
      typist += fmt::format("after '{}' && echo '{}'; ", prompt, answer);
    return run(
        fmt::format("rm -f screen ended; after() {{ until tail -n +2 screen 2>&- | grep -qs \"$1\"; do "
                    "[[ -e ended ]] && return 1; sleep 0.02; done; }}; ({} after 'never shown') | "
                    "{{ script -qef -c '{}' screen; status=$?; touch ended; exit $status; }}",
                    typist, command));
  }

  bool isPrivate(const std::string& name) const { return must("stat -c %a " + name).output == "600\n"; }
};

}  // namespace

TEST_SUITE_BEGIN("apps/pixelcrypt/age");

TEST_CASE_FIXTURE(AgeCommands, "an identity is private, and is never replaced or printed") {
  CHECK(isPrivate("me"));
  must("grep -qx \"# public key: $(cat me.pub)\" me");
  mustFail("pixelcrypt keygen --identity -o me", 1, "never replaced");
  mustFail("pixelcrypt keygen --identity -o -", 2, "only to a file");
  mustFail("pixelcrypt keygen --identity --bits 256 -o new", 2, "excludes");
}

TEST_CASE_FIXTURE(AgeCommands, "each recipient can decrypt, however it was named") {
  must("for name in a b c d; do pixelcrypt keygen --identity -o $name >$name.pub; done");
  must(
      "pixelcrypt encrypt --recipient $(cat a.pub) --recipients-file - --identity c -r $(cat me.pub) in "
      "--armor --output all <b.pub");
  must("for name in a b c me; do pixelcrypt decrypt -i d -i $name all | cmp - in || exit; done");
  must("cat d a | pixelcrypt decrypt --identity - all | cmp - in");
  mustFail("pixelcrypt decrypt -i d -o out all", 3, "no identity matches");
}

TEST_CASE_FIXTURE(AgeCommands, "an output is private and whole, and never an input") {
  must("pixelcrypt decrypt -i me -o out in.age && cmp in out");
  CHECK(isPrivate("out"));
  mustFail("pixelcrypt decrypt -i me -o out in.age", 1, "--force");
  must("echo old >out; pixelcrypt decrypt -i me -o out --force in.age && cmp in out");
  for (const char* command : {"decrypt -i me -o me in.age", "decrypt -i me -o in.age <in.age",
                              "encrypt -R me.pub -o me.pub in", "encrypt -i me -o in in"})
    mustFail(fmt::format("pixelcrypt {} --force", command), 2, "also an input");
  mustFail("pixelcrypt decrypt -i me in.age >/dev/full", 1, "No space left");
}

TEST_CASE_FIXTURE(AgeCommands,
                  "a changed or cut-off file leaves no output, and a pipe gets only its sound chunks") {
  Bytes file = read("in.age");
  write("short", ByteView(file).first(file.size() - 1));
  write("start", ByteView(file).first(50));
  file[700000] ^= 1;
  write("changed", file);
  mustFail("pixelcrypt decrypt -i me -o out short", 3, "cut off");
  mustFail("pixelcrypt decrypt -i me -o out start", 3, "cut off in its header");
  mustFail("pixelcrypt decrypt -i me -o out changed", 3, "changed after 655360 bytes");
  mustFail("pixelcrypt decrypt -i me -o out in", 1, "not an age file");
  must("pixelcrypt decrypt -i me changed | cmp - <(head -c 655360 in)");
}

TEST_CASE_FIXTURE(AgeCommands, "standard input is read from where it stands") {
  must("(echo line; cat in.age) >late; { read -r; pixelcrypt decrypt -i me; } <late | cmp - in");
  must(
      "(echo line; cat in) >late; { read -r; pixelcrypt encrypt -i me; } <late | pixelcrypt decrypt -i me | "
      "cmp - in");
}

TEST_CASE_FIXTURE(AgeCommands, "a key in the wrong place is named, and not repeated") {
  mustFail("pixelcrypt decrypt -i key in.age", 3, "is a pixelcrypt key file");
  mustFail("pixelcrypt cipher encrypt --cipher aes-128-ecb --key me in out", 3, "is an age identity");
  mustFail("pixelcrypt decrypt -i me -i me.pub in.age", 3, "identity file 2: line 1: it is a public key");
  mustFail("pixelcrypt decrypt in.age", 3, "with -i");
  mustFail("pixelcrypt encrypt -r 'ssh-ed25519 AAAA' in", 3, "ssh-ed25519");
  mustFail("pixelcrypt encrypt in", 2, "-r, -R, -i or -p");
  mustFail("pixelcrypt encrypt -p -i me in", 2, "excludes");
  mustFail("pixelcrypt encrypt -R - <me.pub", 2, "only one file");
  mustFail("setsid -w pixelcrypt encrypt -p -o out in", 3, "no terminal");
  const std::string secret = must("tail -n 1 me | cut -c 17-40 | tr -d '\n'").output;
  for (const char* command : {"decrypt in.age -i", "encrypt in -r", "encrypt in -R", "encrypt -p"}) {
    const Outcome outcome = run(fmt::format("pixelcrypt {} $(tail -n 1 me)", command));
    CHECK((outcome.status != 0 && !outcome.says(secret)));
  }
}

TEST_CASE_FIXTURE(AgeCommands, "no GPU driver is started") {
  // The dynamic linker reports each library that a running program asks for.
  const Outcome outcome = must(
      "export LD_DEBUG=files; pixelcrypt keygen --identity -o new && pixelcrypt encrypt -i new in | "
      "pixelcrypt decrypt -i new -o out");
  CHECK(outcome.says("libcrypto"));
  CHECK(!outcome.says("dynamically loaded"));
}

TEST_CASE_FIXTURE(AgeCommands, "memory stays flat through pipes") {
  need({"/usr/bin/time", "taskset"});
  const auto peakKiB = [&](const char* size) {
    // Each core has buffers of its own, which a short input would not touch.
    must(
        fmt::format("set -o pipefail; timed() {{ taskset -c $(taskset -cp $$ | grep -o '[0-9]*$') "
                    "/usr/bin/time -f %M -o \"$@\"; }}; "
                    "head -c {} /dev/zero | timed a pixelcrypt encrypt -i me | timed b pixelcrypt decrypt -i "
                    "me >/dev/null",
                    size));
    return std::stol(must("sort -n a b | tail -n 1").output);
  };
  const long small = peakKiB("4M");
  CHECK(peakKiB("128M") < small + 32L * 1024);
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("apps/pixelcrypt/age:scan");

TEST_CASE_FIXTURE(AgeCommands,
                  "once the file key is found, decrypt holds plaintext but no copy of the identity") {
  const Bytes text = read("me");
  const age::IdentityFile file(text);
  Needles needles;
  // X25519 changes the first and last bytes of its own copy.
  needles.addKey("identity", file.identities().at(0).subspan(8, 16));
  needles.add("text", ByteView(text).last(40).first(16));
  needles.add("plaintext", ByteView(read("in")).subspan(1000, 16));
  // The pipe stays open, so the command waits for the file's end.
  const auto process = start("exec pixelcrypt decrypt -i me >out < <(cat in.age; sleep 600)");
  REQUIRE(eventually([&] { return !read("out").empty(); }));
  CHECK(scan(process->id(), needles) == Findings{"plaintext"});
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("apps/pixelcrypt/age:interop");

TEST_CASE_FIXTURE(AgeCommands, "age opens what we write, and we open what it writes, around each boundary") {
  need({"age"});
  must("age-keygen -y me | cmp - me.pub && age-keygen -o theirs && age-keygen -y theirs >theirs.pub");
  constexpr size_t kChunk = 65536;
  constexpr size_t kBatch = age::kChunksPerBatch * kChunk;
  for (const size_t size : {size_t{0}, size_t{1}, kChunk - 1, kChunk, kChunk + 1, kBatch - 1, kBatch,
                            kBatch + 1, 2 * kBatch, 2 * kBatch + 1}) {
    must(
        fmt::format("set -eo pipefail; head -c {} in >part; age -R theirs.pub part >part.age\n"
                    "pixelcrypt encrypt -R me.pub part | age -d -i me | cmp - part\n"
                    "cat part | pixelcrypt encrypt -a -i theirs | age -d -i theirs | cmp - part\n"
                    "pixelcrypt decrypt -i theirs part.age | cmp - part\n"
                    "age -a -R me.pub part | pixelcrypt decrypt -i me | cmp - part",
                    size));
  }
}

TEST_CASE_FIXTURE(Sandbox, "the benchmark measures decrypt beside age") {
  need({"age"});
  const Outcome outcome = must("pixelcrypt-bench age --size 2 --warm-up 0");
  CHECK((outcome.says("  age/decrypt-host ") && outcome.says("| age/decrypt-host/age ")));
}

TEST_CASE_FIXTURE(AgeCommands, "an SSH recipient is skipped, or named if it is the only one") {
  need({"age", "ssh-keygen"});
  must("ssh-keygen -q -t ed25519 -N '' -f ssh && age -R ssh.pub -o theirs in");
  must("age -R ssh.pub -R me.pub in | pixelcrypt decrypt -i me | cmp - in");
  mustFail("pixelcrypt decrypt -i me theirs", 3, "(ssh-ed25519)");
  mustFail("pixelcrypt decrypt -i ssh in.age", 3, "SSH private key");
  mustFail("pixelcrypt encrypt -R me.pub -R ssh.pub -o out in", 3,
           "recipients file 2: line 1: it is an ssh-ed25519 key");
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("apps/pixelcrypt/age:terminal");

TEST_CASE_FIXTURE(AgeCommands, "a terminal gets text, and nothing else") {
  const Outcome binary = typing("pixelcrypt encrypt -i me in");
  CHECK((binary.status == 2 && binary.says("add -a") && !binary.says("X25519")));
  CHECK(typing("pixelcrypt encrypt -a -i me key").says("-----END AGE ENCRYPTED FILE-----"));
  must(R"(printf 'Zo\xc3\xab\tis here\r\n' | pixelcrypt encrypt -i me -o text)");
  must(R"(printf 'clear\e[2J' | pixelcrypt encrypt -i me -o escape)");
  CHECK(typing("pixelcrypt decrypt -i me text").says("Zo\xc3\xab\tis here"));
  const Outcome escape = typing("pixelcrypt decrypt -i me escape");
  CHECK((escape.status == 2 && escape.says("binary data") && !escape.says("clear")));
  CHECK(typing("pixelcrypt decrypt -i me in.age").says("more than 1 MiB"));
}

TEST_CASE_FIXTURE(AgeCommands, "a passphrase is asked for twice, is not shown, and opens the file") {
  const std::string encrypt = "cat in | pixelcrypt encrypt --passphrase -o out";
  CHECK(typing(encrypt, {{"for the file", "typed words"}, {"again", "other"}}).says("differ"));
  const Outcome made = typing(encrypt, {{"for the file", "typed words"}, {"again", "typed words"}});
  CHECK((made.status == 0 && !made.says("typed")));
  must("grep -aq '^-> scrypt .* 18$' out");
  mustFail("pixelcrypt decrypt -i me out", 3, "leave out -i");
  const Outcome wrong = typing("pixelcrypt decrypt -o back out", {{"passphrase:", "other"}});
  CHECK((wrong.status == 3 && wrong.says("passphrase is wrong") && !has("back")));
  CHECK(typing("pixelcrypt decrypt -o back <out", {{"passphrase:", "typed words"}}).status == 0);
  must("cmp back in");
}

TEST_CASE_FIXTURE(AgeCommands, "age and we open each other's identity files under a passphrase") {
  need({"age"});
  typing("age -p -a -o theirs me", {{"Enter", "words"}, {"Confirm", "words"}});
  typing("pixelcrypt encrypt -p -o ours me", {{"for the file", "words"}, {"again", "words"}});
  typing("pixelcrypt decrypt -i theirs -o first in.age", {{"passphrase of theirs", "words"}});
  typing("age -d -i ours -o second in.age", {{"Enter", "words"}});
  must("cmp first in && cmp second in");
  must(fmt::format("pixelcrypt pack '{}' -o sealed -R me.pub",
                   absolute(dataFile("media/plain.mp4")).native()));
  CHECK(typing("pixelcrypt share sealed -o copy --key ours -R me.pub", {{"passphrase of ours", "words"}})
            .status == 0);
  // It is not asked for if another identity matches.
  must("setsid -w pixelcrypt decrypt -i theirs -i me in.age | cmp - in");
}

TEST_SUITE_END();

}  // namespace pxc::test
