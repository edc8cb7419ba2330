#include "platform/jobs/timeline.h"

#include <algorithm>
#include <map>
#include <set>

#include "platform/jobs/simulation.h"

namespace edgevp::jobs {
namespace {

/// Work of one kind. Its `busy` time is less than its length once it has absorbed its neighbours.
struct WorkSpan {
  Picoseconds start = 0;
  Picoseconds end = 0;
  std::string_view activity;
  abi::monitor::Mark mark;
  Picoseconds busy = 0;
};

using WorkSpans = std::vector<WorkSpan>;

/// What happened in one step, or before the first.
struct StepRecording {
  std::vector<MarkRecord> marks{MarkRecord{}};
  std::map<std::string_view, WorkSpans> devices;
  std::size_t events = 0;
  Picoseconds end = 0;
  std::optional<Picoseconds> full_at;  ///< When it reached the limit of events.

  const MarkRecord& first() const { return marks.front(); }
};

/// In order, inside the window, and with each moment given to the span that began first.
WorkSpans without_overlaps(WorkSpans spans, Picoseconds from, Picoseconds to) {
  std::ranges::stable_sort(spans, {}, &WorkSpan::start);
  for (WorkSpan& span : spans) {
    span.start = std::max(span.start, from);
    span.end = std::min(span.end, to);
    from = std::max(from, span.end);
  }
  std::erase_if(spans, [](const WorkSpan& span) { return span.end <= span.start; });
  return spans;
}

WorkSpans gaps_between(const WorkSpans& spans, Picoseconds from, Picoseconds to) {
  WorkSpans gaps;
  for (const WorkSpan& span : without_overlaps(spans, from, to)) {
    gaps.push_back({from, span.start});
    from = span.end;
  }
  gaps.push_back({from, to});
  return gaps;
}

/// Cuts spans where the firmware's mark changes, and gives each piece its mark.
WorkSpans cut_at_marks(const WorkSpans& spans, const std::vector<MarkRecord>& marks) {
  WorkSpans pieces;
  auto next = marks.begin() + 1;
  for (const WorkSpan& span : spans) {
    for (Picoseconds start = span.start; start < span.end; start = pieces.back().end) {
      next = std::find_if(next, marks.end(), [&](const auto& mark) { return mark.time > start; });
      const Picoseconds end = next == marks.end() ? span.end : std::min(span.end, next->time);
      pieces.push_back({start, end, span.activity, *std::prev(next), end - start});
    }
  }
  return pieces;
}

/// Any two spans in a row of the result are together longer than `resolution`.
WorkSpans coarsened(const WorkSpans& spans, Picoseconds resolution) {
  WorkSpans merged;
  for (const WorkSpan& span : spans) {
    WorkSpan* last = merged.empty() ? nullptr : &merged.back();
    const bool goes_on = last != nullptr && last->mark == span.mark &&
                         last->activity == span.activity && span.start - last->end <= resolution;
    if (!goes_on && (last == nullptr || span.end - last->start > resolution)) {
      merged.push_back(span);
      continue;
    }
    const WorkSpan& larger = span.busy > last->busy ? span : *last;
    *last = {last->start, span.end, larger.activity, larger.mark, last->busy + span.busy};
  }
  return merged;
}

class Timeline final : public Observer, private ProbeListener {
 public:
  void begin(Simulation& simulation) override { simulation.board().probe().add(*this); }

  void end(Simulation& simulation) override {
    if (!kept_ && is_before_steps_ && !current_.devices.empty()) {
      current_.end = from_seconds(simulation.record().sim_seconds.value_or(0));
      kept_ = std::move(current_);
    }
    if (kept_) {
      simulation.record().timeline = describe(*kept_);
    }
  }

 private:
  using Stage = abi::monitor::Stage;

  static constexpr std::size_t kMaxEvents = 250'000;
  static constexpr Picoseconds kSlots = 400;

  static bool has_steps(Stage stage) { return stage == Stage::train || stage == Stage::evaluate; }

  void mark(const MarkRecord& record) override {
    const MarkRecord& first = current_.first();
    const bool goes_on = has_steps(record.stage)
                             ? record.stage == first.stage && record.step == first.step
                             : is_before_steps_;
    if (goes_on) {
      if (admits(current_, record.time)) {
        current_.marks.push_back(record);
      }
      return;
    }
    // A run that trains is shown by its training.
    if (has_steps(first.stage) &&
        (first.stage == Stage::train || !kept_ || kept_->first().stage != Stage::train)) {
      current_.end = record.time;
      kept_ = std::move(current_);
    }
    current_ = {.marks = {record}};
    is_before_steps_ = false;
  }

  void run_ends(Picoseconds time, std::optional<int> status) override {
    if (status == 0) {
      mark({{.stage = Stage::finish}, time});
    }
  }

  void world_switch(Picoseconds time, bool secure, std::uint64_t /*pc*/) override {
    if (!secure) {
      busy("secure", "", secure_since_.value_or(time), time);
    }
    secure_since_ = secure ? std::optional(time) : std::nullopt;
  }

  void busy(std::string_view device, std::string_view activity, Picoseconds start,
            Picoseconds end) override {
    const auto add_to = [&](StepRecording& recording) {
      if (end > start && admits(recording, start)) {
        recording.devices[lasting(device)].push_back({start, end, lasting(activity)});
      }
    };
    add_to(current_);
    // Work is reported when it ends, which may be in the next step.
    if (kept_ && start < kept_->end) {
      add_to(*kept_);
    }
  }

  static bool admits(StepRecording& recording, Picoseconds time) {
    if (++recording.events > kMaxEvents && !recording.full_at) {
      recording.full_at = time;
    }
    return !recording.full_at;
  }

  std::string_view lasting(std::string_view name) {
    const auto found = names_.find(name);
    return found != names_.end() ? *found : *names_.emplace(name).first;
  }

  static results::Timeline describe(const StepRecording& recording) {
    const MarkRecord& first = recording.first();
    const Picoseconds from = first.time;
    const Picoseconds to = std::max(from, recording.full_at.value_or(recording.end));
    const auto lane = [&](const WorkSpans& spans) {
      return describe_lane(cut_at_marks(without_overlaps(spans, from, to), recording.marks), from,
                           (to - from) / kSlots);
    };
    WorkSpans of_all;
    for (const auto& [name, spans] : recording.devices) {
      of_all.insert(of_all.end(), spans.begin(), spans.end());
    }
    results::Named<std::vector<results::Span>> lanes{{"firmware", lane({{from, to}})},
                                                     {"cpu", lane(gaps_between(of_all, from, to))}};
    for (const auto& [name, spans] : recording.devices) {
      lanes[name] = lane(spans);
    }
    return {first.stage == Stage::train      ? "step"
            : first.stage == Stage::evaluate ? "batch"
                                             : "run",
            first.step, to_seconds(to - from), recording.full_at.has_value(), std::move(lanes)};
  }

  static std::vector<results::Span> describe_lane(const WorkSpans& spans, Picoseconds from,
                                                  Picoseconds resolution) {
    std::vector<results::Span> list;
    for (const WorkSpan& span : coarsened(spans, resolution)) {
      list.push_back({.start = to_seconds(span.start - from),
                      .end = to_seconds(span.end - from),
                      .busy = to_seconds(span.busy),
                      .phase = std::string(abi::monitor::name(span.mark.phase)),
                      .activity = std::string(span.activity)});
      if (span.mark.layer != abi::monitor::kNoLayer) {
        list.back().layer = span.mark.layer;
      }
      if (span.mark.handover) {
        list.back().handover = true;
      }
    }
    return list;
  }

  std::set<std::string, std::less<>> names_;
  StepRecording current_;
  std::optional<StepRecording> kept_;
  std::optional<Picoseconds> secure_since_;
  bool is_before_steps_ = true;
};

}  // namespace

std::shared_ptr<Observer> make_timeline() {
  return std::make_shared<Timeline>();
}

}  // namespace edgevp::jobs
