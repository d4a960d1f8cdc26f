// These matter most under the tsan preset.

#include <future>

#include <gmock/gmock.h>

#include "sim/frontend/in_process.hpp"

namespace tilesim {
namespace {

TEST(Threads, JobsOnSeveralAtOnceGiveWhatEachGivesAlone) {
  const auto resultOf = [](const std::string& job) {
    const Summary summary = Command(job + " --shape 4000 --tiles 70 --threads 3 --verify").run();
    EXPECT_EQ(summary.mismatch, std::nullopt) << job;
    return outputBytes(summary) + asJson(summary);
  };
  const std::vector<std::string> jobs = {"dropout --keep 0.7",
                                         "dropout --keep 0.7 --clocked 0,40",
                                         "normal --type float16 --profile --check",
                                         "quantise --values 0.3 --format e4m3fn --round sr",
                                         "sum --values 0.1 --no-lockstep",
                                         "uniform --replicas 3"};
  // Together first, so that they also race to fill the caches.
  std::vector<std::future<std::string>> together;
  together.reserve(jobs.size());
  for (const std::string& job : jobs)
    together.push_back(std::async(std::launch::async, resultOf, job));
  for (const auto& result : together) result.wait();
  for (std::size_t i = 0; i < jobs.size(); ++i)
    EXPECT_TRUE(together[i].get() == resultOf(jobs[i])) << jobs[i];
}

TEST(Threads, ASweepIsTheSameOnOneAndOnMany) {
  const std::string sweep =
      "cast --to float16 --stochastic-rounding --shape 3000 --values 0.3 --tiles 40 "
      "--vary rounding.bits=1,7,99 --vary workers=4,6 --threads ";
  const std::vector<SweepRow> rows = Command(sweep + "12").sweep();
  EXPECT_EQ(rows.size(), 6);
  EXPECT_EQ(rows, Command(sweep + "1").sweep());
}

}  // namespace
}  // namespace tilesim
