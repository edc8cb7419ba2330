// --gdb, driven by gdb-multiarch, and --profile.

#include <gmock/gmock.h>

#include <chrono>
#include <stdexcept>
#include <thread>

#include "platform/host/files.h"
#include "tests/support/program.h"

namespace edgevp::test {
namespace {

using testing::HasSubstr;

/// Waits until a file that a child is writing holds a line with `start`; returns it from there on.
std::string await_line(const std::filesystem::path& file, const std::string& start) {
  for (int attempt = 0; attempt < 10'000; ++attempt) {
    const std::string text = exists(file) ? host::read_file(file) : "";
    const std::size_t at = text.find(start);
    if (const std::size_t end = text.find('\n', at); end != std::string::npos) {
      return text.substr(at, end - at);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  throw std::runtime_error("no '" + start + "' in " + host::read_file(file));
}

void expect_in_order(const std::string& text, const Words& parts) {
  std::size_t at = 0;
  for (const std::string& part : parts) {
    at = text.find(part, at);
    ASSERT_NE(at, std::string::npos) << "no '" << part << "' at its place in\n" << text;
    at += part.size();
  }
}

/// edgevp with --gdb, and GDB started by the command line that edgevp prints.
class Debugged {
 public:
  Debugged(const TempDir& folder, Words arguments) : folder_(folder) {
    arguments.insert(arguments.begin() + 1, {"--gdb", "0", "--out", "debugged"});
    edgevp_ = start(Words{program()} + arguments, "edgevp");
    gdb_command_ = await_line(folder / "edgevp.errors", "gdb-multiarch");
  }

  std::string port() const {
    return std::to_string(std::stoi(gdb_command_.substr(gdb_command_.rfind(':') + 1)));
  }

  std::unique_ptr<host::Process> start_gdb(const Words& commands) const {
    std::string line = "exec " + gdb_command_ + " -nx -batch 2>&1";
    for (const std::string& command : commands) {
      line += " -ex " + host::shell_quote(command);
    }
    return start({"sh", "-c", line}, "gdb");
  }

  std::string gdb(const Words& commands) const {
    start_gdb(commands)->wait();
    return host::read_file(folder_ / "gdb.output");
  }

  void interrupt() const { edgevp_->signal(SIGINT); }

  Run finish() const {
    Run run{{edgevp_->wait(), host::read_file(folder_ / "edgevp.output"),
             host::read_file(folder_ / "edgevp.errors")}};
    run.out = folder_ / "debugged";
    run.result = host::read_json(run.out / "result.json");
    return run;
  }

 private:
  std::unique_ptr<host::Process> start(const Words& words, const std::string& name) const {
    return std::make_unique<host::Process>(host::Command{.arguments = words,
                                                         .folder = folder_.path(),
                                                         .input = "/dev/null",
                                                         .output = folder_ / (name + ".output"),
                                                         .errors = folder_ / (name + ".errors")});
  }

  const TempDir& folder_;
  std::unique_ptr<host::Process> edgevp_;
  std::string gdb_command_;
};

void expect_same_run(const Run& observed, const Run& plain) {
  EXPECT_EQ(observed.status, plain.status) << observed;
  for (const char* key : {"sim_seconds", "cpu", "loss", "layers", "devices"}) {
    EXPECT_EQ(observed.result.value(key, Json()), plain.result.value(key, Json())) << key;
  }
}

struct Debugging : testing::Test {
  std::string debuggee() const {
    return build_firmware(folder, {"tests/system/debug/firmware/debuggee.c"});
  }

  /// Three steps of a small network whose last layers are secure.
  Words training() const {
    folder.write("net.cfg",
                 "[net]\nbatch=3\ninputs=2\nlearning_rate=0.1\nmax_batches=3\n"
                 "[connected]\noutput=8\nactivation=leaky\n"
                 "[connected]\noutput=1\nactivation=linear\n[cost]\ntype=sse\n");
    folder.write("data.csv", "a,b,y\n1,2,3.5\n2,1,2.5\n0,1,1.5\n3,3,6.5\n1,0,1.25\n");
    return {"train", "net.cfg", "--data", "data.csv", "--target", "y", "--place", "1-2=secure"};
  }

  TempDir folder;
};

}  // namespace

TEST_F(Debugging, BreakpointsWatchpointsAndStepsChangeNoTime) {
  const Words command = {"run", debuggee(), "--timing", "detailed"};
  const Debugged run(folder, command);
  expect_in_order(
      run.gdb({"break add_to_counter",
               "continue",
               "print amount",
               "backtrace",
               "next",
               "stepi",
               "delete",
               "watch counter",
               "continue",
               "delete",
               "rwatch counter",
               "continue",
               "delete",
               "break second_lane",
               "continue",
               "print $v0.s.f",
               "print $s0",
               "print/x $scr_el3 & 1",
               "monitor status",
               "x/x 0",
               "continue"}),
      {"Breakpoint 1, add_to_counter", "$1 = 10", " in main ", "return counter", "Old value = 10",
       "New value = 30", "Value = 30", "second_lane", "{1.5, 2.5, 3.5, 4.5}", "1.5", "= 0x1",
       "EL1, normal world", "Cannot access memory at address 0x0", "exited with code 07"});
  const test::Run debugged = run.finish();
  EXPECT_EQ(debugged.output, "60 2.5\n");
  expect_same_run(debugged, simulate_edgevp(folder, command));
}

TEST_F(Debugging, BreaksInBothWorldsOfATrainingRun) {
  const Debugged run(folder, training());
  expect_in_order(
      run.gdb({"tbreak edgevp::nn::ConnectedLayer::apply_weights", "continue", "monitor status",
               "x/i monitor_resume", "tbreak edgevp::secure::Session::handle", "continue",
               "monitor status", "print message", "step", "tbreak monitor_handle_call", "continue",
               "monitor status", "continue"}),
      {"apply_weights", "EL1, normal world", "mov\tsp, x0", "Session::handle", "EL1, secure world",
       "$1 = (edgevp::abi::secure::Message &)", "EL3", "exited normally"});
  expect_same_run(run.finish(), simulate_edgevp(folder, training()));
}

TEST_F(Debugging, ChangesMemoryAndRegistersAndCallsFunctions) {
  const Debugged run(folder, {"run", debuggee()});
  expect_in_order(run.gdb({"break *second_lane", "continue", "set var $v0.s.f[1] = 9",
                           "set var counter = 1", "print add_to_counter(4)", "detach"}),
                  {"$1 = 5", "detached"});
  EXPECT_THAT(run.finish().output, testing::EndsWith(" 9\n"));
}

TEST_F(Debugging, CtrlCStopsTheCoreAndASecondClientMayFollow) {
  const Debugged run(folder, {"run", debuggee(), "--", "spin"});
  const auto gdb = run.start_gdb({"continue", "backtrace"});
  await_line(folder / "edgevp.output", "spinning");
  gdb->signal(SIGINT);
  gdb->wait();
  expect_in_order(host::read_file(folder / "gdb.output"), {"SIGINT", "main", "detached"});
  EXPECT_THAT(run.gdb({"set var spinning = 0", "continue"}), HasSubstr("exited normally"));
  EXPECT_EQ(run.finish().status, 0);
}

TEST_F(Debugging, ACrashStopsOnItsInstruction) {
  const Debugged run(folder, {"run", debuggee(), "--", "crash"});
  expect_in_order(run.gdb({"continue", "backtrace", "kill"}),
                  {"write to 0x8", "SIGSEGV", "store_to (place=", " in main ", "killed"});
  const test::Run killed = run.finish();
  EXPECT_EQ(killed.status, 130);
  EXPECT_THAT(killed.errors, HasSubstr("killed from GDB"));
}

TEST_F(Debugging, ABusyPortIsRefusedAndWaitingCanBeInterrupted) {
  const std::string elf = debuggee();
  const Debugged waiting(folder, {"run", elf, "--", "spin"});
  for (const std::string& port : {waiting.port(), std::string("65536")}) {
    const test::Run refused = simulate_edgevp(folder, {"run", elf, "--gdb", port});
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.errors, HasSubstr(port));
  }
  waiting.interrupt();
  EXPECT_EQ(waiting.finish().status, 130);
}

TEST_F(Debugging, TheProfileChargesEachFunctionAndPath) {
  const test::Run run =
      simulate_edgevp(folder, {"run", debuggee(), "--timing", "off", "--profile"});
  const Json& dearest = run.result["profile"][0];
  EXPECT_EQ(dearest["function"], "burn");
  EXPECT_EQ(dearest["calls"], 8);
  EXPECT_EQ(dearest["cycles"], 3 * 200'001 + 5 * 201);
  EXPECT_THAT(run.errors, HasSubstr("601,008"));

  // Recursion is folded, and the calls after longjmp are main's again.
  const std::string stacks = host::read_file(run.out / "profile.folded");
  EXPECT_THAT(stacks, HasSubstr(";main;descend;burn 1005\n"));
  EXPECT_THAT(stacks, HasSubstr(";main;burn 600003\n"));

  const std::string graph = host::read_file(run.out / "profile.callgrind");
  EXPECT_THAT(graph, HasSubstr(" burn\n0 601008 601008\n"));
  EXPECT_THAT(graph, HasSubstr(" burn\ncalls=3 0\n0 600003 600003\n"));
}

TEST_F(Debugging, TheProfileOfTrainingCoversEveryCycleAndChangesNone) {
  for (const char* timing : {"fast", "detailed"}) {
    const Words command = training() + Words{"--timing", timing};
    const test::Run run = simulate_edgevp(folder, command + Words{"--profile"});
    expect_same_run(run, simulate_edgevp(folder, command));

    const std::string stacks = host::read_file(run.out / "profile.folded");
    std::uint64_t cycles = 0;
    for (auto end = stacks.find('\n'); end != std::string::npos; end = stacks.find('\n', end + 1)) {
      cycles += std::stoull(stacks.substr(stacks.rfind(' ', end), 24));
    }
    EXPECT_EQ(run.result["cpu"]["cycles"], cycles);
    expect_in_order(stacks, {"\nsecure;_start;edgevp_start;edgevp::secure::Session::handle"});
    EXPECT_THAT(stacks, HasSubstr("\nel3;monitor_vectors;monitor_handle_call "));
  }
}

TEST_F(Debugging, CoresAreThreads) {
  const Words command{"run",   build_firmware(folder, {"tests/system/cores/firmware/situations.c"}),
                      "--set", "cpu.cores=3",
                      "--",    "compute"};
  const Debugged debugged(folder, command);
  expect_in_order(
      debugged.gdb({"break *compute", "continue", "continue", "continue", "info breakpoints",
                    "delete", "thread 1", "tbreak read_flags thread 3", "continue",
                    "print $_thread", "set $before = $pc", "stepi", "print $pc - $before",
                    "info threads", "thread 1", "backtrace", "continue"}),
      {"already hit 3 times", "Thread 3 hit Temporary breakpoint", "$1 = 3", "$2 = 4", "(core 0",
       "(core 1", "* 3", "(core 2", "main", "exited normally"});
  expect_same_run(debugged.finish(), simulate_edgevp(folder, command));
}

}  // namespace edgevp::test
