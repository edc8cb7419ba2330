#include <arpa/inet.h>
#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include <iostream>
#include <list>

#include "platform/host/files.h"
#include "tests/system/explore/sweep_bench.h"

namespace edgevp::test {
namespace {

/// One node on loopback, whose arrays hold three tasks, though their indices go further.
constexpr const char* kSlurmConfig = R"(ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,max_array_tasks=3
SlurmdParameters=config_overrides
MaxArraySize=100
ReturnToService=2
NodeName=node NodeAddr=127.0.0.1 NodeHostname={host} CPUs=3
PartitionName=idle Nodes=node Default=YES State=DOWN
PartitionName=work Nodes=node
)";

int free_loopback_port() {
  const int probe = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  const bool found = bind(probe, generic, size) == 0 && getsockname(probe, generic, &size) == 0;
  close(probe);
  return found ? ntohs(address.sin_port) : 0;
}

/// Jobs in the default partition wait for ever, so a sweep runs only if its options reach sbatch.
struct Slurm : SweepBench {
  void SetUp() override {
    if (!std::filesystem::exists("/usr/sbin/slurmctld")) {
      GTEST_SKIP() << "Slurm is not installed; `./dev setup slurm` installs it";
    }
    std::string host = host::capture({{"uname", "-n"}}).output;
    host.resize(host.find_first_of(".\n"));
    const std::string config = fmt::format(fmt::runtime(kSlurmConfig), fmt::arg("host", host),
                                           fmt::arg("user", getpwuid(getuid())->pw_name),
                                           fmt::arg("folder", cluster.path().string()),
                                           fmt::arg("controller_port", free_loopback_port()),
                                           fmt::arg("node_port", free_loopback_port()));
    setenv("SLURM_CONF", cluster.write("slurm.conf", config).c_str(), 1);

    const std::string munge = cluster / "munge";
    ASSERT_EQ(host::capture({{"/usr/sbin/mungekey", "--keyfile=" + munge + ".key"}}).status, 0);
    start({"/usr/sbin/munged", "--foreground", "--force", "--key-file=" + munge + ".key",
           "--socket=" + munge + ".socket", "--pid-file=" + munge + ".pid",
           "--seed-file=" + munge + ".seed"});
    await([&] { return exists(cluster / "munge.socket"); });
    start({"/usr/sbin/slurmctld", "-D"});
    start({"/usr/sbin/slurmd", "-D", "-N", "node"});
    await([] {
      return host::capture({{"sinfo", "-h", "-p", "work", "-o", "%t"}}).output == "idle\n";
    });
  }

  void TearDown() override {
    for (; !daemons.empty(); daemons.pop_back()) {
      daemons.back().signal();
      daemons.back().wait();
      if (HasFailure()) {
        std::cout << host::read_file(log_of(daemons.size() - 1));
      }
    }
  }

  std::filesystem::path log_of(std::size_t daemon) const {
    return cluster / fmt::format("daemon-{}.log", daemon);
  }

  void start(const Words& daemon) {
    const auto log = log_of(daemons.size());
    daemons.emplace_back(
        host::Command{.arguments = daemon, .input = "/dev/null", .output = log, .errors = log});
  }

  static std::string queue() { return host::capture({{"squeue", "-h", "-r", "-o", "%i"}}).output; }

  TempDir cluster;
  std::list<host::Process> daemons;
};

}  // namespace

TEST_F(Slurm, GivesTheLocalPointsRetriesALostJobAndCancelsOnCtrlC) {
  const Words axis{"--vary", "batch=4..20:4", "--timing", "off"};
  const Words on_slurm = axis + Words{"--backend", "slurm", "--out", "a 'sweep' %j $HOME"};

  // Filters that a user keeps in the environment hide pending jobs from squeue and scancel.
  host::Command filtered = in_background(on_slurm + Words{"--sbatch=--quiet"});
  filtered.environment = {"SQUEUE_STATES=RUNNING", "SCANCEL_PARTITION=work"};
  host::Process interrupted(filtered);
  await([] { return std::ranges::count(queue(), '\n') == 5; });
  std::this_thread::sleep_for(std::chrono::milliseconds(700));  // For two of its polls.
  interrupted.signal(SIGINT);
  EXPECT_EQ(interrupted.wait().status, 130);
  EXPECT_EQ(queue(), "");
  EXPECT_THAT(host::read_file(folder / "errors"),
              testing::Not(testing::HasSubstr("without a result")));

  // Its first five jobs are held, and cancelled behind its back; their retries are let through.
  host::Process sweep(
      in_background(on_slurm + Words{"--sbatch", "-p work --hold --comment=two words"}));
  await([] { return std::ranges::count(queue(), '\n') == 5; });
  host::capture({{"scancel", "--name=edgevp"}});
  await([&] {
    host::capture({{"scontrol", "release", "JobName=edgevp"}});
    return sweep.poll();
  });
  ASSERT_EQ(sweep.wait().status, 0) << host::read_file(folder / "errors");
  EXPECT_THAT(host::read_file(folder / "errors"),
              testing::HasSubstr("5 of the points ended without a result"));
  EXPECT_EQ(host::read_json(folder / "a 'sweep' %j $HOME/result.json")["points"],
            explore(axis).result["points"]);

  const test::Run refused =
      explore(axis + Words{"--backend", "slurm", "--sbatch", "--partition=absent"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.errors, testing::HasSubstr("invalid partition"));

  folder.write("count", "6");
  const test::Run own = simulate_edgevp(
      folder, {"explore", build_firmware(folder, {"tests/system/explore/firmware/count.c"}),
               "--backend", "slurm", "--sbatch", "-p work", "--set", "cpu.timer_clock=2MHz", "7"});
  EXPECT_EQ(own.result["best"]["figures"]["timer"], 2e6) << own;
}

TEST_F(SweepBench, FollowsItsJobsOnAnotherSlurmCluster) {
  // Stand-ins for a federation, which needs a database. A job runs when squeue is asked twice.
  const auto program = [this](const std::string& name, const std::string& body) {
    permissions(folder.write("bin/" + name, "#!/bin/sh\n" + body),
                std::filesystem::perms::owner_all);
  };
  program("scontrol", "[ $1 = --clusters=far ] && echo 'MaxArraySize = 1'");
  program("sbatch", "for script; do :; done; cp \"$script\" job; echo Welcome; echo '7;far'");
  program("squeue", R"([ $1 = --clusters=far ] || exit 0
echo 'CLUSTER: far'
if mv job started; then echo 7; else SLURM_ARRAY_TASK_ID=0 sh started; fi)");
  host::Command sweep = in_background({"--backend", "slurm", "--sbatch", "-M far", "--out", "far"});
  sweep.environment = {fmt::format("PATH={}:{}", (folder / "bin").string(), getenv("PATH"))};
  EXPECT_EQ(host::Process(sweep).wait().status, 0) << host::read_file(folder / "errors");
  EXPECT_GT(host::read_json(folder / "far/result.json")["best"]["step_seconds"], 0);
}

}  // namespace edgevp::test
