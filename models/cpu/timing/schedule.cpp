#include "models/cpu/timing/schedule.h"

#include <algorithm>
#include <utility>

#include "models/cpu/timing/config.h"

namespace edgevp::timing {
namespace {

// All sizes are in instructions.
constexpr std::uint64_t kSample = 32'000;
constexpr std::uint64_t kProbe = 4'000;
constexpr std::uint64_t kShortestSlice = 16'000;
constexpr double kMeasuredPerRound = 8e6;
constexpr std::uint64_t kMeasuredPerStage = 8'000'000;  ///< Short steps are all measured so far.
constexpr double kMeasuredAfterClockRead = 1e6;
constexpr std::uint64_t kLongestWarmUp = 1'000'000;
constexpr std::uint64_t kLongestBurst = 2'000'000;

constexpr double kMostRoutineCredit = 24e6;
constexpr double kMostDemandCredit = 32e6;
constexpr double kOverdraftForNewCode = 32e6;
constexpr double kClockReadsPerCredit = 16;  ///< Each read takes no more than this part of it.
constexpr double kCreditPerInstruction = 0.01;

/// An interval that grows with the length of the run so far.
struct Interval {
  double per_run;
  double shortest;
  double longest;

  double at(double executed) const { return std::clamp(executed / per_run, shortest, longest); }
};
constexpr Interval kBetweenBursts{.per_run = 32, .shortest = 1e6, .longest = 32e6};
constexpr Interval kBetweenProbes{.per_run = 500, .shortest = 150e3, .longest = 4e6};

// By what factor a sample's cycles may differ from those predicted.
constexpr double kSettledSurprise = 1.05;
constexpr double kProbeSurprise = 1.5;

constexpr std::uint64_t kInstructionsPerRareMiss = 2000;

/// Data changes little from step to step, but it drifts as a network learns.
bool is_measured_round(std::uint64_t round) {
  return round <= 2 || round % 1024 == 256;
}

/// The cold first round gives way to the second. Short rounds, of which many are measured in a row,
/// differ by chance and are averaged. One that follows a gap counts for as much as all before it.
double weight_of_round(std::uint64_t round) {
  if (round <= 2) {
    return 1;
  }
  return is_measured_round(round) ? 0.5 : 1.0 / static_cast<double>(round - 1);
}

}  // namespace

Schedule::Schedule(std::uint64_t l2_bytes)
    : l2_bytes_(l2_bytes),
      stratum_(&strata_[abi::monitor::encode({})]),
      routine_credit_(kMostRoutineCredit),
      demand_credit_(kMostDemandCredit) {}

void Schedule::join(Schedule& earlier) {
  others_.push_back(&earlier);
  earlier.others_.push_back(this);
}

Segment Schedule::next(std::uint64_t pc) {
  is_probing_ = false;
  leads_burst_ = false;
  Stratum& stratum = *stratum_;
  const double done = stratum.events[Counter::instructions];
  if (stratum.reuses) {
    const double limit = 2 * stratum.model[Counter::instructions] + kSample;
    if (done < limit) {
      return {static_cast<std::uint64_t>(limit - done) + 1, rates_of(stratum.model)};
    }
    // This round is not like those measured, so it becomes the new model.
    stratum.reuses = false;
    stratum.round = 2;
  }
  const Estimates* known = stratum.profile.rates_at(pc);
  leads_burst_ = is_early_in_round() || stratum.latest_rates[Counter::instructions] == 0 ||
                 wants_sample(known != nullptr);
  if (leads_burst_ || std::ranges::any_of(others_, [](const Schedule* other) {
        return other->leads_burst_ && !other->is_asleep_;
      })) {
    return {kSample, std::nullopt};
  }
  if (routine_credit_ > 0 && since_sample_ >= kBetweenProbes.at(executed_)) {
    on_demand_ = false;
    is_probing_ = true;
    return {kProbe, std::nullopt};
  }
  // Slices of uneven length cannot fall into step with a loop.
  return {kShortestSlice + random_() % (2 * kShortestSlice),
          known != nullptr ? *known : stratum.latest_rates};
}

bool Schedule::is_early_in_round() const {
  const auto cores = static_cast<double>(others_.size() + 1);
  return stratum_->events[Counter::instructions] < kMeasuredPerRound / cores;
}

bool Schedule::wants_sample(bool code_is_known) {
  if (executed_ < measure_until_ || (!code_is_known && demand_credit_ > -kOverdraftForNewCode)) {
    on_demand_ = true;
    return true;
  }
  if (burst_.has_value()) {
    return !burst_->settled && burst_->instructions < kLongestBurst;
  }
  on_demand_ = false;
  return routine_credit_ > 0 && since_burst_ >= kBetweenBursts.at(executed_);
}

void Schedule::measured(const Counters& events, const Footprint& footprint) {
  const std::uint64_t instructions = events[Counter::instructions];
  Stratum& stratum = *stratum_;
  if (!is_early_in_round()) {
    (on_demand_ ? demand_credit_ : routine_credit_) -= static_cast<double>(instructions);
  }
  stratum.events.add(events);
  measured_in_stage_[stage_] += instructions;
  executed_ += static_cast<double>(instructions);
  if (instructions == 0) {
    return;
  }
  since_sample_ = 0;
  if (std::exchange(is_probing_, false) &&
      (instructions < kProbe || stratum.profile.surprise(footprint, events) < kProbeSurprise)) {
    return;
  }
  continue_burst(events, footprint);
}

void Schedule::continue_burst(const Counters& events, const Footprint& footprint) {
  const std::uint64_t instructions = events[Counter::instructions];
  since_burst_ = 0;
  Burst& burst = burst_.has_value() ? *burst_ : burst_.emplace();
  const double surprise = stratum_->profile.learn(footprint, events, burst.warm);
  if (burst.warm) {
    burst.settled = surprise < kSettledSurprise;
    Estimates sample;
    sample.add(events);
    stratum_->latest_rates = rates_of(sample);
  }
  // L2 is warm once it has turned over, or if the program hardly misses in it.
  const std::uint64_t bytes = events[Counter::bytes_read] + events[Counter::bytes_written];
  burst.instructions += instructions;
  burst.bytes += bytes;
  const bool rarely_misses = bytes / kLineBytes * kInstructionsPerRareMiss <= instructions;
  burst.warm = burst.warm || burst.bytes >= 3 * l2_bytes_ || burst.instructions >= kLongestWarmUp ||
               (burst.instructions >= kSample && rarely_misses);
}

void Schedule::extrapolated(const Estimates& events) {
  const double instructions = events[Counter::instructions];
  stratum_->events.add(events);
  executed_ += instructions;
  since_burst_ += instructions;
  since_sample_ += instructions;
  const double earned = instructions * kCreditPerInstruction;
  routine_credit_ = std::min(kMostRoutineCredit, routine_credit_ + earned);
  demand_credit_ = std::min(kMostDemandCredit, demand_credit_ + earned);
  burst_.reset();
}

void Schedule::mark(const abi::monitor::Mark& mark, std::uint32_t step) {
  if (step != step_ || mark.stage != stage_) {
    stage_ = mark.stage;
    step_ = step;
    measures_step_ = measured_by_all(stage_) < kMeasuredPerStage;
  }
  const auto [entry, is_new] = strata_.try_emplace(abi::monitor::encode(mark));
  stratum_ = &entry->second;
  if (!is_new && stratum_->step != step) {
    start_round(*stratum_);
  }
  stratum_->step = step;
}

std::uint64_t Schedule::measured_by_all(abi::monitor::Stage stage) {
  std::uint64_t instructions = measured_in_stage_[stage];
  for (Schedule* other : others_) {
    instructions += other->measured_in_stage_[stage];
  }
  return instructions;
}

void Schedule::start_round(Stratum& stratum) const {
  if (!stratum.reuses) {
    stratum.model.add(stratum.events.since(stratum.model), weight_of_round(stratum.round));
  }
  stratum.events = {};
  ++stratum.round;
  stratum.reuses = !measures_step_ && !is_measured_round(stratum.round) &&
                   stratum.model[Counter::instructions] >= 1;
}

void Schedule::read_clock() {
  // Firmware is timing something, which may be old code on new data. Reads in quick succession may
  // be a mere delay loop, so they leave half of the credit.
  const bool is_polling = executed_ - std::exchange(clock_read_at_, executed_) < kSample;
  if (stratum_->reuses || demand_credit_ <= (is_polling ? kMostDemandCredit / 2 : 0)) {
    return;
  }
  measure_until_ =
      executed_ + std::min(kMeasuredAfterClockRead, demand_credit_ / kClockReadsPerCredit);
  if (!is_polling) {
    stratum_->profile.clear();
  }
}

}  // namespace edgevp::timing
