// Races a few writers on one table, in memory and in an order that a seed decides. Each seed runs
// without a fault, and some run again for every fault at every step.
//
// BAYOU_SOAK=1 runs the full size, and BAYOU_SEED chooses the first seed.

#include <array>
#include <cstdlib>
#include <iostream>
#include <map>

#include <gtest/gtest.h>

#include "base/error.h"
#include "simulation/process.h"
#include "simulation/verdict.h"

namespace bayou::simulation {
namespace {

struct Size {
  int64_t seeds = 0;
  int64_t swept = 0;
};

int64_t Variable(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoll(text) : 0;
}

Size Choose(Size quick, Size full) { return Variable("BAYOU_SOAK") != 0 ? full : quick; }

std::vector<Fault> FaultsAt(StepKind step) {
  using enum Fault;
  switch (step) {
    case StepKind::kRead:
      return {kError, kOutOfMemory, kInterrupt, kPowerCut};
    case StepKind::kWrite:
      return {kError, kTimeOut, kInterrupt, kKill, kPowerCut};
    case StepKind::kConditionalPut:
      break;
  }
  return {kError, kTimeOut, kOutage, kDelay, kOutOfMemory, kInterrupt, kKill, kPowerCut};
}

std::string InsertOf(const Rows& rows) {
  std::string values;
  for (const auto& [key, value] : rows) {
    values += Format("{}({}, {})", values.empty() ? "" : ", ", key, value);
  }
  return "INSERT INTO t VALUES " + values;
}

class Simulation {
 public:
  explicit Simulation(Driver driver, Plant plant = Plant::kNone) : driver_(driver), plant_(plant) {}

  // Runs each seed without a fault, and the first `swept` with every fault at every step too.
  // Returns what went wrong in the first bad schedule, or nothing.
  std::string Explore(Size size) try {
    for (int64_t i = 0; i < size.seeds; ++i) {
      const Scenario scenario = Scenario::FromSeed(Variable("BAYOU_SEED") + i);
      const std::vector<StepKind> steps = Run(scenario, {});
      if (i < size.swept) Sweep(scenario, steps);
    }
    std::cout << schedules_ << " schedules, " << schedules_ - size.seeds << " with a fault\n";
    return "";
  } catch (const Error& error) {
    return error.message();
  }

  std::vector<StepKind> Run(const Scenario& scenario, Strike strike) {
    Scheduler scheduler(scenario.seed, scenario.steps_per_switch);
    World world{InitialDisk(scenario), &scheduler, strike, plant_};
    for (Process& process : processes_) {
      process.Restart();
    }

    std::vector<Record> records;
    scheduler.Run(scenario.writers.size(), [&](size_t writer) {
      for (const Statement& statement : scenario.writers[writer]) {
        records.push_back(processes_.at(writer).Run(statement, driver_, world));
      }
    });
    if (world.delayed_put) world.delayed_put();
    ++schedules_;

    try {
      Judge(world.disk, records, driver_ == Driver::kSql && scenario.has_features, judge_);
    } catch (const Error& error) {
      const char* fault = strike.step < 0 ? "no fault" : kFaultNames.at(size_t(strike.fault));
      Fail("VIOLATION", "{}\nWith {} at step {} of {}", error.what(), fault, strike.step,
           scenario.Describe());
    }
    return std::move(world.steps);
  }

 private:
  void Sweep(const Scenario& scenario, const std::vector<StepKind>& steps) {
    for (int64_t step = 0; step < std::ssize(steps); ++step) {
      for (const Fault fault : FaultsAt(steps[step])) {
        Run(scenario, {step, fault});
      }
    }
  }

  const Disk& InitialDisk(const Scenario& scenario) {
    const std::string creation = Format(
        "CREATE TABLE t (k BIGINT, v BIGINT) TBLPROPERTIES (delta.enableDeletionVectors = {0}, "
        "delta.enableChangeDataFeed = {1}, delta.enableRowTracking = {1}, "
        "delta.enableInCommitTimestamps = {1}, delta.checkpointInterval = {2})",
        scenario.has_vectors, scenario.has_features, scenario.has_features ? 4 : 100);
    if (!disks_.contains(creation)) {
      World world;
      for (const std::string& text : {creation, InsertOf(FirstRows()), InsertOf(SecondRows())}) {
        judge_.Sql(text, world);
      }
      disks_[creation] = world.disk;
    }
    return disks_[creation];
  }

  const Driver driver_;
  const Plant plant_;
  std::array<Process, 3> processes_;
  Process judge_;
  std::map<std::string, Disk> disks_;
  int64_t schedules_ = 0;
};

TEST(Simulation, TransactionsAreSerialUnderEveryFault) {
  EXPECT_EQ(Simulation(Driver::kTransactions).Explore(Choose({500, 1}, {30'000, 120})), "");
}

TEST(Simulation, StatementsAreSerialUnderEveryFault) {
  EXPECT_EQ(Simulation(Driver::kSql).Explore(Choose({100, 1}, {3000, 8})), "");
}

TEST(Simulation, ASeedRepeatsItsSchedule) {
  Simulation simulation(Driver::kTransactions);
  for (uint64_t seed = 0; seed < 50; ++seed) {
    const Scenario scenario = Scenario::FromSeed(seed);
    EXPECT_TRUE(simulation.Run(scenario, {}) == simulation.Run(scenario, {}))
        << scenario.Describe();
  }
}

TEST(Simulation, NoticesPlantedMistakes) {
  const auto explore = [](Plant plant, Size size) {
    return Simulation(Driver::kTransactions, plant).Explore(size);
  };
  EXPECT_NE(explore(Plant::kSkippedSync, {5, 5}), "");
  EXPECT_NE(explore(Plant::kOverwritingPut, {500}), "");
  EXPECT_NE(explore(Plant::kForgottenReads, {500}), "");
}

}  // namespace
}  // namespace bayou::simulation
