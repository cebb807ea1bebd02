// Usage: contest [PATTERN], where PATTERN is a regular expression for tables' titles. The tables are in Markdown.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <limits>
#include <map>
#include <print>
#include <regex>
#include <stdexcept>

#include "contest.hpp"

namespace {

using Entries = std::vector<const bench::Entry*>;
using bench::Times;

bool is_ours(const std::string& contestant) { return contestant.starts_with("fluxion"); }
bool is_peer(const std::string& contestant) { return !is_ours(contestant) && !contestant.starts_with('('); }

// Keeps each contestant's best round: noise only ever adds time.
class BestRounds : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      const auto place = best.try_emplace(run.run_name.function_name, run.GetAdjustedRealTime()).first;
      place->second = std::min(place->second, run.GetAdjustedRealTime());
    }
  }

  Times best;
};

void check_agreement(const bench::Entry& entry, const std::vector<double>& got, const std::vector<double>& want) {
  double scale = 0;
  for (const double number : want) scale = std::max(scale, std::abs(number));
  const double tolerance = entry.table.tolerance;
  const auto close = [&](double a, double b) { return std::abs(a - b) <= tolerance * (std::abs(b) + 1e-3 * scale); };
  if (want.empty() || !std::ranges::equal(got, want, close)) {
    throw std::runtime_error(entry.contestant + " disagrees with the others on " + entry.row);
  }
}

Times time_row(const Entries& row) {
  std::vector<bench::Work> works;
  std::vector<double> agreed;
  for (const bench::Entry* entry : row) {
    const bench::Work& work = works.emplace_back(entry->prepare());
    work.run();
    if (work.numbers) {
      if (agreed.empty()) agreed = work.numbers();
      check_agreement(*entry, work.numbers(), agreed);
    }
    const auto loop = [run = work.run](benchmark::State& state) {
      for ([[maybe_unused]] auto iteration : state) run();
    };
    benchmark::RegisterBenchmark(entry->contestant.c_str(), loop)->Repetitions(entry->table.rounds)->MinTime(0.001);
  }
  BestRounds rounds;
  benchmark::RunSpecifiedBenchmarks(&rounds);
  benchmark::ClearRegisteredBenchmarks();
  for (std::size_t i = 0; i < row.size(); ++i) rounds.best[row[i]->contestant] /= works[i].items;
  return rounds.best;
}

// Groups in order of first appearance.
template <class Key> std::vector<Entries> grouped(const Entries& entries, const Key& key) {
  std::vector<Entries> groups;
  for (const bench::Entry* entry : entries) {
    const auto group = std::ranges::find_if(groups, [&](const Entries& other) { return key(other[0]) == key(entry); });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(entry);
  }
  return groups;
}

// The fastest peer's time over that of our first contestant.
double ratio(const Times& times, const std::string& ours) {
  double peer = std::numeric_limits<double>::quiet_NaN();
  for (const auto& [name, time] : times) peer = is_peer(name) ? std::fmin(peer, time) : peer;
  return peer / times.at(ours);
}

void print_ratio(double ratio) { ratio < 0.1 ? std::println(" {:6.2g} |", ratio) : std::println(" {:6.2f} |", ratio); }

void run_table(const Entries& table) {
  std::vector<std::string> columns;
  for (const bool ours : {true, false}) {
    for (const Entries& group : grouped(table, [](auto* entry) { return entry->contestant; })) {
      if (is_ours(group[0]->contestant) == ours) columns.push_back(group[0]->contestant);
    }
  }

  std::print("\n{}\n\n| {:30} |", table[0]->table.title, "");
  for (const std::string& column : columns) std::print(" {:>14} |", column);
  const bench::Figure& figure = table[0]->table.figure;
  std::print(" {:>6} |\n|{:-<32}|", figure.heading, "");
  for (std::size_t i = 0; i < columns.size(); ++i) std::print("{:-<15}:|", "");
  std::println("-------:|");

  const auto rows = grouped(table, [](auto* entry) { return entry->row; });
  double log_sum = 0;
  for (const Entries& row : rows) {
    const Times times = time_row(row);
    std::print("| {:30} |", row[0]->row);
    for (const std::string& column : columns) {
      times.contains(column) ? std::print(" {:14.{}f} |", times.at(column), times.at(column) < 100 ? 1 : 0)
                             : std::print(" {:14} |", "");
    }
    const double last = figure.of != nullptr ? figure.of(times) : ratio(times, columns[0]);
    print_ratio(last);
    std::fflush(stdout);
    log_sum += std::log(last);
  }
  std::print("| {:30} |", "geometric mean");
  for (std::size_t i = 0; i < columns.size(); ++i) std::print(" {:14} |", "");
  print_ratio(std::exp(log_sum / static_cast<double>(rows.size())));
}

}  // namespace

int main(int argc, char** argv) try {
  const std::regex pattern(argc > 1 ? argv[1] : "");
  std::string interleave = "--benchmark_enable_random_interleaving=true";
  std::array arguments{argv[0], interleave.data()};
  int count = arguments.size();
  benchmark::Initialize(&count, arguments.data());

  Entries chosen;
  for (const bench::Entry& entry : bench::entries()) {
    if (std::regex_search(entry.table.title, pattern)) chosen.push_back(&entry);
  }
  for (const Entries& table : grouped(chosen, [](auto* entry) { return entry->table.title; })) run_table(table);
} catch (const std::exception& error) {
  std::println(stderr, "{}", error.what());
  return 1;
}
