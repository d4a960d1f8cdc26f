// These matter most under the tsan preset.

#include <future>

#include <gmock/gmock.h>

#include "sim/frontend/in_process.hpp"

namespace tilesim {
namespace {

TEST(Threads, JobsOnSeveralAtOnceGiveWhatEachGivesAlone) {
  std::vector<Request> jobs;
  for (auto [operation, options] : std::vector<std::pair<std::string, Options>>{
           {"dropout", {{"keep", 0.7}}},
           {"dropout", {{"keep", 0.7}, {"clocked", "0,40"}}},
           {"normal", {{"type", Type::Half}, {"profile", true}, {"check", true}}},
           {"quantise", {{"values", 0.3}, {"format", "e4m3fn"}, {"round", "sr"}}},
           {"sum", {{"values", 0.1}, {"no-lockstep", true}}},
           {"uniform", {{"replicas", 3}}}}) {
    options.insert(options.end(),
                   {{"shape", 4000}, {"tiles", 70}, {"threads", 3}, {"verify", true}});
    jobs.push_back(requestFor(operation, options));
  }
  // Together first, so that they also race to fill the caches.
  std::vector<std::future<std::string>> together;
  together.reserve(jobs.size());
  for (const Request& job : jobs) together.push_back(std::async(std::launch::async, resultOf, job));
  for (const auto& result : together) result.wait();
  for (std::size_t i = 0; i < jobs.size(); ++i)
    EXPECT_TRUE(together[i].get() == resultOf(jobs[i])) << "job " << i;
}

TEST(Threads, ASweepIsTheSameOnOneAndOnMany) {
  const auto rowsOn = [](int threads) {
    return rowsOf("cast", {{"to", Type::Half},
                           {"stochastic-rounding", true},
                           {"shape", 3000},
                           {"values", 0.3},
                           {"tiles", 40},
                           {"vary", "rounding.bits=1,7,99"},
                           {"vary", "workers=4,6"},
                           {"threads", threads}});
  };
  const std::vector<SweepRow> rows = rowsOn(12);
  EXPECT_EQ(rows.size(), 6);
  EXPECT_EQ(rows, rowsOn(1));
}

}  // namespace
}  // namespace tilesim
